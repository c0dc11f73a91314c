package org.dandori.simulator;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.planning.DescribedDomain;
import org.dandori.policy.Estimates;
import org.dandori.policy.Node;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/**
 * All that happens to a domain in one run, whatever the policy.
 *
 * @param stated what schedulers are told of run times, and the true bandwidths
 * @param rules when nodes yield to their owners
 * @param lease seconds of silence after which a node's tasks are run elsewhere
 * @param resources how many the domain has of each counted resource
 */
public record RunConditions(
        List<Machine> machines,
        Estimates stated,
        List<UserProfile> users,
        List<Job> jobs,
        OwnerRules rules,
        double lease,
        Map<String, Integer> resources,
        Sharing sharing) {
    static final String USER = "me";
    static final double USUAL_LEASE = 120;

    /** With the resources of a described domain, and none otherwise. */
    public RunConditions(
            List<Machine> machines,
            Estimates stated,
            List<UserProfile> users,
            List<Job> jobs,
            OwnerRules rules,
            double lease) {
        this(
                machines,
                stated,
                users,
                jobs,
                rules,
                lease,
                stated instanceof DescribedDomain domain ? domain.resources() : Map.of(),
                Sharing.USUAL);
    }

    public RunConditions withResources(Map<String, Integer> counts) {
        return new RunConditions(machines, stated, users, jobs, rules, lease, counts, sharing);
    }

    public RunConditions withSharing(Sharing other) {
        return new RunConditions(machines, stated, users, jobs, rules, lease, resources, other);
    }

    /** One job on nodes that nothing disturbs, with exact estimates. */
    public static RunConditions quiet(TaskTable table, List<Node> nodes, Estimates estimates, int maxRunning) {
        return new RunConditions(
                nodes.stream().filter(Node::open).map(Machine::steady).toList(),
                estimates,
                List.of(),
                List.of(new Job(table, USER, 0, "", maxRunning, estimates::seconds, false)),
                OwnerRules.DEFAULTS,
                USUAL_LEASE);
    }

    /**
     * @param node as it declares itself
     * @param pace how much faster it really is
     * @param joins when it first appears
     * @param incidents each in the order of time, and maybe endless
     */
    public record Machine(Node node, double pace, double joins, List<Iterable<Incident>> incidents) {
        public static Machine steady(Node node) {
            return new Machine(node, 1, 0, List.of());
        }
    }

    /**
     * @param seconds how long it lasts; may be infinite
     * @param factor how many times slower, for {@link Kind#SLOW}
     */
    public record Incident(Kind kind, double at, double seconds, double factor) {
        public enum Kind {
            /** The machine dies with all that is on it, and starts afresh at the end. */
            FAIL,
            /** Someone sits at it. */
            OWNER,
            /** It slows down, and tells nobody. */
            SLOW,
            /** An admin drains it. */
            DRAIN
        }
    }

    /**
     * @param table as the scheduler sees it
     * @param policy empty for the one under test
     * @param maxRunning 0 for no limit
     * @param seconds how long a task really takes on a node of pace 1
     * @param staged whether the replicas that the policy first asks for are in place before the job starts
     * @param hidden whether the scheduler is told neither the work nor the sizes of files that are still to be made
     */
    public record Job(
            TaskTable table,
            String user,
            double arrives,
            String policy,
            int maxRunning,
            ToDoubleBiFunction<Task, Node> seconds,
            boolean staged,
            boolean hidden) {
        public Job(
                TaskTable table,
                String user,
                double arrives,
                String policy,
                int maxRunning,
                ToDoubleBiFunction<Task, Node> seconds,
                boolean staged) {
            this(table, user, arrives, policy, maxRunning, seconds, staged, false);
        }

        /** The table's files as the scheduler is told of them. */
        Map<String, DataFile> toldFiles() {
            if (!hidden) {
                return table.files();
            }
            Map<String, DataFile> files = new LinkedHashMap<>(table.files());
            table.tasks().stream()
                    .flatMap(task -> task.outputs().stream())
                    .forEach(path -> files.computeIfPresent(
                            path, (unused, file) -> new DataFile(0, file.on(), file.temporary(), file.keep())));
            return files;
        }
    }
}
