package org.dandori.agent.cgroup;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The version 2 cgroup that an agent was started in. Such a group cannot both hold processes and share out limits, so
 * its processes move into a leaf, beside the group for tasks.
 */
public record Delegation(CgroupFolder group) {
    public static final String AGENT_LEAF = "dandori-agent";

    private static final String PROCESSES = "cgroup.procs";
    private static final String SHARED_OUT = "cgroup.subtree_control";

    /** A process may fork while its parent is being moved. */
    private static final int MOST_PASSES = 10;

    /** @param own may be the leaf that an earlier agent made */
    public static Delegation around(CgroupFolder own) {
        return new Delegation(own.name().equals(AGENT_LEAF) ? own.parent() : own);
    }

    /** Makes the group for tasks, with whichever controllers can be had. */
    Optional<CgroupFolder> makeForTasks(String name) {
        if (!isWritable()) {
            return Optional.empty();
        }
        List<String> wanted = Stream.of("memory", "cpu").filter(this::offers).toList();
        boolean sharesOut = !wanted.isEmpty() && (group.isRoot() || vacate());
        CgroupFolder tasks = group.child(name);
        if (!tasks.make()) {
            return Optional.empty();
        }
        for (String controller : wanted) {
            // With processes left in the group, "+cpu" would succeed, and bar every process from the groups below.
            if (sharesOut && group.write(SHARED_OUT, "+" + controller)) {
                tasks.write(SHARED_OUT, "+" + controller);
            }
        }
        return Optional.of(tasks);
    }

    /** Why {@link #makeForTasks} could not provide a controller; the empty name stands for the freezer. */
    Obstacle obstacle(String controller) {
        if (!isWritable()) {
            return group.name().startsWith("session-") ? Obstacle.IN_A_LOGIN : Obstacle.NOT_DELEGATED;
        }
        if (controller.isEmpty()) {
            return Obstacle.REFUSED;
        }
        if (!group.isRoot() && !isOurs()) {
            return Obstacle.NOT_DELEGATED;
        }
        if (offers(controller)) {
            return Obstacle.REFUSED;
        }
        return group.path().contains("/user@") ? Obstacle.CONTROLLER_KEPT_FROM_ACCOUNTS : Obstacle.CONTROLLER_MISSING;
    }

    private boolean isWritable() {
        return new File(group.file(PROCESSES)).canWrite();
    }

    private boolean offers(String controller) {
        return group.words("cgroup.controllers").contains(controller);
    }

    /** Says whether the group is now free of processes. */
    private boolean vacate() {
        if (!isOurs()) {
            return false;
        }
        if (group.words("cgroup.type").contains("threaded")) {
            // The first release left it so, and its supervisor may still be running.
            for (String child :
                    Optional.ofNullable(new File(group.path()).list()).orElse(new String[0])) {
                group.child(child).write(SHARED_OUT, "-cpu");
            }
            group.write(SHARED_OUT, "-cpu");
        }
        CgroupFolder leaf = group.child(AGENT_LEAF);
        for (int pass = 0; pass < MOST_PASSES && !group.words(PROCESSES).isEmpty() && leaf.make(); pass++) {
            group.words(PROCESSES).forEach(pid -> leaf.write(PROCESSES, pid));
        }
        return group.words(PROCESSES).isEmpty();
    }

    /** Whether its processes may be moved: it is a unit of Dandori's, or delegated, or holds only this agent. */
    private boolean isOurs() {
        return group.name().matches("dandori-.*\\.(service|scope)")
                || isMarkedAsDelegated()
                || group.words(PROCESSES).stream()
                        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                        .allMatch(Delegation::isThisProcessOrBelow);
    }

    /** As systemd does from version 251. */
    private boolean isMarkedAsDelegated() {
        try {
            return Files.getAttribute(Path.of(group.path()), "user:delegate") != null;
        } catch (IOException | IllegalArgumentException | UnsupportedOperationException unmarked) {
            return false;
        }
    }

    private static boolean isThisProcessOrBelow(ProcessHandle process) {
        return process.equals(ProcessHandle.current())
                || process.parent().filter(Delegation::isThisProcessOrBelow).isPresent();
    }
}
