package org.dandori.internal.protocol.admin;

import java.util.List;
import java.util.Map;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.NewerPart;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.OwnerTime;
import org.jspecify.annotations.Nullable;

/** A request about nodes, users or the whole domain. Each says who may make it. */
public sealed interface DomainRequest<R> extends Request<R> {
    /**
     * Any user: their own jobs, newest first.
     *
     * @param everyone every user's, for admins
     * @param ended with those that have ended
     * @param limit 0 for no limit
     * @param name only those so named; empty for all. The first release's manager ignores it
     */
    record ListJobs(boolean everyone, boolean ended, int limit, String name)
            implements DomainRequest<Jobs>, Request.Reading {
        public ListJobs(boolean everyone, boolean ended, int limit) {
            this(everyone, ended, limit, "");
        }
    }

    /** The reply to {@link ListJobs}. */
    record Jobs(List<JobSummary> jobs, double now) {}

    /** Any user. */
    record ListNodes() implements DomainRequest<Nodes>, Request.Reading {}

    /** By name. */
    record Nodes(List<NodeStatus> nodes, double now) {}

    /**
     * Admins. A null leaves a setting as it is.
     *
     * @param speed overrides the agent's figure; 0 goes back to it
     * @param rules those that are not null are set
     */
    record SetNode(
            String node,
            @Nullable String group,
            List<String> addLabels,
            List<String> removeLabels,
            @Nullable Double speed,
            OwnerRules rules)
            implements DomainRequest<Done> {}

    /** Admins. The rules that are not null are set for a group, or with an empty name for the whole domain. */
    record SetGroup(String group, OwnerRules rules) implements DomainRequest<Done> {}

    /**
     * Admins. The node takes nothing new, and is drained once it is empty.
     *
     * @param letFinish do not move its tasks off
     */
    record DrainNode(String node, boolean letFinish) implements DomainRequest<Done> {}

    /**
     * Admins. Brings agents to the manager's build. It passes over those that have it, or are on their way.
     *
     * @param timeout seconds that the new build has to join on a node, before the old one takes over again
     */
    record UpgradeNodes(List<String> nodes, int atOnce, double timeout) implements DomainRequest<Done> {}

    /** Admins. Calls off the nodes' upgrades, and forgets those that failed. */
    record CancelUpgrades(List<String> nodes) implements DomainRequest<Done> {}

    /**
     * Admins, or the node itself. Its tasks freeze at once, and move if they can.
     *
     * @param seconds 0 until resumed
     */
    record PauseNode(String node, double seconds) implements DomainRequest<Done> {}

    /** Admins, or the node itself after a pause. Ends a pause, a drain or a rest. */
    record ResumeNode(String node) implements DomainRequest<Done> {}

    /** Admins, or the node itself. Revokes its credential; what runs there is run elsewhere. */
    record RemoveNode(String node) implements DomainRequest<Done> {}

    /**
     * Admins. A null leaves a setting as it is, and a negative limit lifts it.
     *
     * @param create the user is new; otherwise they must exist
     * @param team empty for none. A manager without {@link Ability#TEAMS} ignores it
     */
    record SetUser(
            String name,
            boolean create,
            @Nullable String account,
            @Nullable Boolean admin,
            @Nullable Integer priority,
            @Nullable Integer maxCpus,
            @Nullable Long maxMemory,
            @Nullable Integer maxGpus,
            @Nullable String team,
            @Nullable Long maxDisk)
            implements DomainRequest<Done> {
        public SetUser(
                String name,
                boolean create,
                @Nullable String account,
                @Nullable Boolean admin,
                @Nullable Integer priority,
                @Nullable Integer maxCpus,
                @Nullable Long maxMemory,
                @Nullable Integer maxGpus) {
            this(name, create, account, admin, priority, maxCpus, maxMemory, maxGpus, null, null);
        }

        public SetUser(
                String name,
                boolean create,
                @Nullable String account,
                @Nullable Boolean admin,
                @Nullable Integer priority,
                @Nullable Integer maxCpus,
                @Nullable Long maxMemory,
                @Nullable Integer maxGpus,
                @Nullable String team) {
            this(name, create, account, admin, priority, maxCpus, maxMemory, maxGpus, team, null);
        }

        /** As {@link Quota#changedBy} takes it. */
        public Quota quota() {
            return new Quota(maxCpus, maxMemory, maxGpus, maxDisk);
        }
    }

    /**
     * Admins. A null leaves a setting as it is.
     *
     * @param create the team is new; otherwise it must exist
     * @param quota a negative limit there lifts it
     */
    record SetTeam(
            String name,
            boolean create,
            @Nullable Double share,
            @Nullable Quota quota) implements DomainRequest<Done>, AboutTeams {}

    /** Admins. Its members are left without a team, and its nodes without an owner. */
    record RemoveTeam(String name) implements DomainRequest<Done>, AboutTeams {}

    /** Any user. */
    record ListTeams() implements DomainRequest<TeamList>, AboutTeams, Request.Reading {}

    /**
     * By name.
     *
     * @param fairAfter how long a task waits before room is taken for it; 0 for never
     */
    record TeamList(List<TeamStatus> teams, double fairAfter) {}

    /**
     * Admins. The owners' tasks go before all others on the node, and take it back from those who have borrowed it.
     *
     * @param owner a user or a team; empty for nobody
     */
    record SetOwner(String node, String owner) implements DomainRequest<Done>, AboutTeams {
        @Override
        public String options() {
            return "--owned-by";
        }
    }

    /** Admins. How long a task waits before room is taken for it, which is also the shortest turn; 0 for never. */
    record SetFairAfter(double seconds) implements DomainRequest<Done>, AboutTeams {
        @Override
        public String options() {
            return "--fair-after";
        }
    }

    /** What an older manager knows nothing of. */
    interface AboutTeams extends NewerPart {
        @Override
        default Ability ability() {
            return Ability.TEAMS;
        }

        @Override
        default String options() {
            return "teams";
        }
    }

    /** Admins. Cancels their jobs and revokes their credentials. A later user of the name gets nothing of theirs. */
    record RemoveUser(String name) implements DomainRequest<Done> {}

    /** Admins. The user's credentials are refused and none of their tasks starts, until {@link EnableUser}. */
    record DisableUser(String name) implements DomainRequest<Done>, AboutDisabling {}

    /** Admins. */
    record EnableUser(String name) implements DomainRequest<Done>, AboutDisabling {}

    /** What an older manager cannot do. */
    interface AboutDisabling extends NewerPart {
        @Override
        default Ability ability() {
            return Ability.DISABLE_USERS;
        }

        @Override
        default String options() {
            return "'user disable' and 'user enable'";
        }
    }

    /** Any user. */
    record ListUsers() implements DomainRequest<Users>, Request.Reading {}

    /** By name. */
    record Users(List<UserStatus> users, Map<String, Long> disk) {
        /** Without what each user takes of the manager's disk, which the core does not know. */
        public Users(List<UserStatus> users) {
            this(users, Map.of());
        }
    }

    /** @param share their part of everyone's recent use, from 0 to 1 */
    record UserStatus(
            UserProfile profile,
            int cpus,
            long memory,
            int gpus,
            int running,
            int waiting,
            int suspended,
            double share,
            boolean disabled) {}

    /**
     * Any user: their own use, or everyone's for an admin.
     *
     * @param seconds how far back, rounded up to the hour; 0 for all time
     * @param hourly with the sum of each hour in which there was any
     */
    record GetUsage(double seconds, boolean hourly) implements DomainRequest<Usage>, Request.Reading {}

    /** Users by name, and hours oldest first. */
    record Usage(List<UserUsage> users, List<HourUsage> hours, double now) {}

    /** @param yielded as in {@link OwnerTime} */
    record HourUsage(double start, double cpuSeconds, double gpuSeconds, double yielded) {
        public HourUsage plus(HourUsage more) {
            return new HourUsage(
                    start, cpuSeconds + more.cpuSeconds, gpuSeconds + more.gpuSeconds, yielded + more.yielded);
        }
    }

    /**
     * @param weightedSeconds CPU-seconds, each times its node's speed
     * @param owners null from a manager of the first release
     */
    record UserUsage(
            String user,
            double cpuSeconds,
            double weightedSeconds,
            double gpuSeconds,
            long attempts,
            @Nullable OwnerTime owners) {}

    /** Any user. */
    record GetOverview() implements DomainRequest<Overview>, Request.Reading {}

    /**
     * @param starts runs started since the manager did
     * @param notices what an admin should look at, such as rested nodes
     */
    record Overview(
            int nodesUp,
            int nodes,
            int cpus,
            int usedCpus,
            int users,
            int activeJobs,
            int runningTasks,
            int waitingTasks,
            int suspendedTasks,
            long starts,
            double lease,
            double history,
            List<String> notices,
            double now,
            List<Resource> resources,
            double maxTime) {}

    /** Admins. Bounds every task's run time; 0 lifts the bound. */
    record SetMaxTime(double seconds) implements DomainRequest<Done>, NewerPart {
        @Override
        public Ability ability() {
            return Ability.LIMITS;
        }

        @Override
        public String options() {
            return "--max-time";
        }
    }

    /** Something that the domain counts, such as a licence. */
    record Resource(String name, int count, long used) {}

    /** Admins. Sets how many the domain has of these resources; a negative count stops counting one. */
    record SetResources(Map<String, Integer> counts) implements DomainRequest<Done>, NewerPart {
        @Override
        public Ability ability() {
            return Ability.USES;
        }

        @Override
        public String options() {
            return "--resource";
        }
    }

    /**
     * Admins. A null leaves a setting as it is.
     *
     * @param history how long ended jobs are kept
     */
    record SetDomain(@Nullable Double lease, @Nullable Double history) implements DomainRequest<Done> {}
}
