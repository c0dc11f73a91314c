package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.protocol.node.Upgrade;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.policy.Closure;
import org.dandori.policy.GpuChoice;
import org.dandori.table.Requirements;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** One node: what is set for it, what it offers and what runs on it. */
public final class NodeEntry extends Row {
    public final String name;

    /** It changes only when that user has been removed, and their name is given to another. */
    public String inviter;

    /** As in its row. */
    public final Column<List<String>> uncleared = new Column<>(List.of());

    public final Column<String> life = new Column<>("");
    public final Column<Inventory> inventory;
    public final Column<Admission> admission = new Column<>(Admission.OPEN);
    public final Column<Boolean> letFinish = new Column<>(false);
    public final Column<Double> pausedUntil = new Column<>(0.0);
    public final Column<Optional<String>> groupSetting = new Column<>(Optional.empty());
    public final Column<List<String>> labelSetting = new Column<>(List.of());
    public final Column<Double> speedSetting = new Column<>(0.0);
    public final Column<OwnerRules> rules = new Column<>(OwnerRules.INHERITED);

    /** The user or team that goes before all others here; empty for nobody. */
    public final Column<String> ownedBy = new Column<>("");
    /** Empty if its agent does not say. */
    public final Column<String> build = new Column<>("");

    public final Column<Optional<Upgrade>> upgrade = new Column<>(Optional.empty());

    /** Whether its agent can keep its tasks through an upgrade. */
    public boolean handsOver;

    /** Negative while its agent is not connected. */
    public long session = -1;

    public Sample sample = Sample.IDLE;

    /** Bytes a second to the manager, as the moving of files has shown; 0 if it has not. */
    public double bandwidth;

    /** 0 if unknown. */
    public double lastHeard;

    /** As {@link #lastHeard}, but counted afresh after the manager's own restart or sleep. */
    public double silentSince;

    public double sampledAt;
    public double leaseEnd;
    public boolean watched;
    public boolean removed;
    public double yieldingSince;

    /** Why its agent is about to go, if it is. */
    public String leaving = "";

    /** Why the manager gives no node any task, if it does not. */
    public String held = "";

    public int faults;
    public int rests;
    public double restEnd;

    /** The fault that it is being rested for, if it is. */
    public String resting = "";

    public int usedCpus;
    public long usedMemory;
    public double usedGpus;
    public final NodeGpus gpus = new NodeGpus(this);
    public final Set<LiveRun> runs = new LinkedHashSet<>();

    /** In the order that they are served. */
    public final List<Reservation> reservations = new ArrayList<>();

    /** The frozen attempts for which its CPUs are kept as they come free. */
    public final Set<LiveAttempt> firstCalls = new LinkedHashSet<>();

    /** The jobs whose context the agent has had on this connection. */
    public final Set<JobEntry> contexts = new LinkedHashSet<>();

    public NodeEntry(String name, String inviter, Inventory inventory) {
        this.name = name;
        this.inviter = inviter;
        this.inventory = new Column<>(inventory);
    }

    public NodeEntry(Stored.NodeRow row) {
        this(row.name(), row.inviter(), row.inventory());
        life.set(row.life());
        admission.set(row.admission());
        letFinish.set(row.letFinish());
        pausedUntil.set(row.pausedUntil());
        groupSetting.set(Optional.ofNullable(row.group()));
        labelSetting.set(row.labels());
        speedSetting.set(row.speed());
        rules.set(row.rules());
        lastHeard = row.lastHeard();
        ownedBy.set(row.ownedBy());
        uncleared.set(row.uncleared());
        build.set(row.build());
        upgrade.set(Optional.ofNullable(row.upgrade()));
    }

    @Override
    public Change toChange() {
        return new Change.PutNode(new Stored.NodeRow(
                name,
                inviter,
                life.get(),
                inventory.get(),
                admission.get(),
                letFinish.get(),
                pausedUntil.get(),
                groupSetting.get().orElse(null),
                labelSetting.get(),
                speedSetting.get(),
                rules.get(),
                lastHeard,
                ownedBy.get(),
                uncleared.get(),
                build.get(),
                upgrade.get().orElse(null)));
    }

    /** That is stored once a minute, and when the connection ends. */
    public void heard(double now) {
        if (Math.floor(now / 60) > Math.floor(lastHeard / 60)) {
            mark();
        }
        lastHeard = now;
        silentSince = now;
    }

    public void disconnect() {
        session = -1;
        contexts.clear();
        mark();
    }

    public boolean mayReturn(double now) {
        return up() || leaseEnd > now;
    }

    public Inventory inventory() {
        return inventory.get();
    }

    public boolean up() {
        return session >= 0;
    }

    public boolean open() {
        return up()
                && admission.get() == Admission.OPEN
                && !yielding()
                && leaving.isEmpty()
                && resting.isEmpty()
                && held.isEmpty()
                && !closedForUpgrade();
    }

    /** @param managers the manager's build; empty while that is not known */
    public boolean runs(String managers) {
        return inventory.get().local() || (!managers.isEmpty() && build.get().equals(managers));
    }

    /** A drain would never end while a task there waits to be thawed, or for its children to get room. */
    public boolean closedForUpgrade() {
        Upgrade.Stage stage =
                upgrade.get().isEmpty() ? null : upgrade.get().get().stage();
        return stage == Upgrade.Stage.SWITCHING
                || stage == Upgrade.Stage.DRAINED
                || (stage == Upgrade.Stage.DRAINING
                        && runs.stream()
                                .map(run -> run.attempt)
                                .noneMatch(each -> (each.frozen() || each.awaiting.get()) && !each.suspendedByUser()));
    }

    /** When its opening hours next end and begin again. */
    public @Nullable Closure closure(double now) {
        Closure reported = sample.closure();
        return reported == null ? null : reported.after(now - sampledAt);
    }

    public boolean yielding() {
        return !sample.yielding().isEmpty();
    }

    public String group() {
        return groupSetting.get().orElse(inventory.get().group());
    }

    public List<String> labels() {
        if (labelSetting.get().isEmpty()) {
            return inventory.get().labels();
        }
        return Stream.concat(inventory.get().labels().stream(), labelSetting.get().stream())
                .distinct()
                .toList();
    }

    public double speed() {
        return speedSetting.get() > 0 ? speedSetting.get() : inventory.get().speed();
    }

    public Amount capacity() {
        Inventory has = inventory.get();
        return new Amount(has.cpus(), has.memory(), has.gpus());
    }

    public Amount free() {
        return capacity().minus(new Amount(usedCpus, usedMemory, usedGpus));
    }

    /** What is free once the runs that are already on their way out have gone. */
    public Amount freeSoon() {
        return runs.stream().map(LiveRun::departing).reduce(free(), Amount::plus);
    }

    /** Whether the node, open and empty, could run one of the task's processes. */
    public boolean suits(TaskEntry task) {
        return suitsOnceUpgraded(task) && task.job.abilityNeeds.areMetBy(this, task.spec());
    }

    /** As {@link #suits}, whatever its agent's release. That is as much as a policy can know. */
    public boolean suitsOnceUpgraded(TaskEntry task) {
        return accepts(task.job.user) && ranksOf(task.spec()) > 0;
    }

    /** How many of the task's processes it could run if it were empty. */
    int ranksOf(Task task) {
        int ranks = meets(task) && hasRuntimeFor(task) ? capacity().count(demand(task)) : 0;
        return task.gpus() == 0 ? ranks : Math.min(ranks, GpuChoice.count(gpus.installed(), task));
    }

    public boolean accepts(UserEntry user) {
        return inventory.get().accept() != Accept.INVITER || inviter.equals(user.name());
    }

    /** Whether it is owned by the user or by their team. */
    public boolean belongsTo(UserEntry user) {
        String owner = ownedBy.get();
        return !owner.isEmpty()
                && (owner.equals(user.name()) || owner.equals(user.profile.get().team()));
    }

    public boolean isBorrowedBy(UserEntry user) {
        return !ownedBy.get().isEmpty() && !belongsTo(user);
    }

    /** Larger goes first here, and preempts: its owners above every priority. */
    public long rank(UserEntry user) {
        return user.priority() + (belongsTo(user) ? 1L << Integer.SIZE : 0);
    }

    public boolean hasRuntimeFor(Task task) {
        return task.image().isEmpty()
                || ContainerRuntimes.canRun(inventory.get().possibleRuntimes(), task.image());
    }

    public boolean meets(Task task) {
        return task.requires().equals(Requirements.NONE)
                || task.requires()
                        .admits(name, inventory.get().arch(), inventory.get().os(), group(), labels());
    }

    /** What one of the task's processes takes here. */
    public Amount demand(Task task) {
        return new Amount(
                task.exclusive() ? Math.max(task.cpus(), inventory.get().cpus()) : task.cpus(),
                task.memory(),
                Amount.of(task).gpus());
    }

    /** The attempts with a run here. A copy, so that the caller may end them. */
    public List<LiveAttempt> attempts() {
        return runs.stream().map(run -> run.attempt).distinct().toList();
    }

    /** Why it takes no tasks; empty if it does. */
    public String whyClosed(double now) {
        if (!held.isEmpty()) {
            return "held back: " + held;
        }
        if (upgrade.get()
                .filter(each -> each.stage() == Upgrade.Stage.SWITCHING)
                .isPresent()) {
            return upgrade.get().get().inWords();
        }
        if (!up()) {
            return lastHeard == 0
                    ? "down; not heard from since the manager started"
                    : "down; last heard " + Durations.format(Math.max(0, now - lastHeard)) + " ago";
        }
        if (admission.get() == Admission.PAUSED) {
            return pausedUntil.get() > 0
                    ? "paused for another " + Durations.format(Math.max(0, pausedUntil.get() - now))
                    : "paused";
        }
        if (admission.get() != Admission.OPEN) {
            return admission.get().name().toLowerCase(Locale.ROOT);
        }
        if (yielding()) {
            return "yielding to its owner: " + sample.yielding();
        }
        if (!resting.isEmpty()) {
            return "rested for another " + Durations.format(Math.max(0, restEnd - now)) + ": " + resting;
        }
        if (!leaving.isEmpty()) {
            return "leaving: " + leaving;
        }
        return closedForUpgrade() ? upgrade.get().orElseThrow().inWords() : "";
    }
}
