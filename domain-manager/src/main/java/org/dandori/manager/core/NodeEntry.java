package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.text.Durations;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One node: what is set for it, what it offers and what it holds. */
final class NodeEntry {
    final String name;
    String inviter;
    String life = "";
    Inventory inventory;
    Admission admission = Admission.OPEN;
    boolean letFinish;
    double pausedUntil;

    @Nullable
    String groupSetting;

    List<String> labelSetting = List.of();
    double speedSetting;
    OwnerRules rules = OwnerRules.INHERITED;

    /** Negative while its agent is not connected. */
    long session = -1;

    Sample sample = Sample.IDLE;

    /** Bytes a second to the manager, as the moving of files has shown; 0 if it has not. */
    double bandwidth;

    /** 0 if unknown. */
    double lastHeard;

    /** As {@link #lastHeard}, but counted afresh after the manager's own restart or sleep. */
    double silentSince;

    double sampledAt;
    double leaseEnd;
    boolean watched;
    boolean removed;
    double yieldingSince;

    /** Why its agent is about to go, if it is. */
    String leaving = "";

    int faults;
    int rests;
    double restEnd;

    /** The fault that it is being rested for, if it is. */
    String resting = "";

    int usedCpus;
    long usedMemory;
    final BitSet usedGpus = new BitSet();
    final Set<Run> runs = new LinkedHashSet<>();

    /** In the order that they are served. */
    final List<Hold> holds = new ArrayList<>();

    /** Claims on this node that found no room. */
    final Set<Bucket> sleepers = new LinkedHashSet<>();

    /** The jobs whose context the agent has had on this connection. */
    final Set<JobEntry> contexts = new LinkedHashSet<>();

    NodeEntry(String name, String inviter, Inventory inventory) {
        this.name = name;
        this.inviter = inviter;
        this.inventory = inventory;
    }

    boolean up() {
        return session >= 0;
    }

    boolean open() {
        return up() && admission == Admission.OPEN && !yielding() && leaving.isEmpty() && resting.isEmpty();
    }

    boolean yielding() {
        return !sample.yielding().isEmpty();
    }

    String group() {
        return groupSetting != null ? groupSetting : inventory.group();
    }

    List<String> labels() {
        if (labelSetting.isEmpty()) {
            return inventory.labels();
        }
        return Stream.concat(inventory.labels().stream(), labelSetting.stream())
                .distinct()
                .toList();
    }

    double speed() {
        return speedSetting > 0 ? speedSetting : inventory.speed();
    }

    Amount capacity() {
        return new Amount(inventory.cpus(), inventory.memory(), inventory.gpus());
    }

    Amount free() {
        return new Amount(
                inventory.cpus() - usedCpus,
                inventory.memory() - usedMemory,
                inventory.gpus() - usedGpus.cardinality());
    }

    /** Whether its agent, when last heard, listed the ability. */
    boolean can(Ability ability) {
        return inventory.can(ability);
    }

    boolean accepts(UserEntry user) {
        return inventory.accept() != Accept.INVITER || inviter.equals(user.name());
    }

    boolean meets(Task task) {
        return task.requires().equals(Requirements.NONE)
                || task.requires().admits(name, inventory.arch(), inventory.os(), group(), labels());
    }

    /** What one of the task's processes takes here. */
    Amount demand(Task task) {
        return new Amount(
                task.exclusive() ? Math.max(task.cpus(), inventory.cpus()) : task.cpus(), task.memory(), task.gpus());
    }

    /** The attempts with a run here. A copy, so that the caller may end them. */
    List<LiveAttempt> attempts() {
        return runs.stream().map(run -> run.attempt).distinct().toList();
    }

    /** Why it takes no tasks; empty if it does. */
    String whyClosed(double now) {
        if (!up()) {
            return lastHeard == 0
                    ? "down; not heard from since the manager started"
                    : "down; last heard " + Durations.format(Math.max(0, now - lastHeard)) + " ago";
        }
        if (admission == Admission.PAUSED) {
            return pausedUntil > 0
                    ? "paused for another " + Durations.format(Math.max(0, pausedUntil - now))
                    : "paused";
        }
        if (admission != Admission.OPEN) {
            return admission.name().toLowerCase(Locale.ROOT);
        }
        if (yielding()) {
            return "yielding to its owner: " + sample.yielding();
        }
        if (!resting.isEmpty()) {
            return "rested for another " + Durations.format(Math.max(0, restEnd - now)) + ": " + resting;
        }
        return leaving.isEmpty() ? "" : "leaving: " + leaving;
    }
}
