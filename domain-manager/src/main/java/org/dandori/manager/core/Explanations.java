package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;
import org.dandori.table.Requirements;

/** Answers {@code why} for one job, with the numbers. */
final class Explanations {
    private static final int MOST_TASKS = 20;
    private static final int MOST_NAMES = 4;
    private static final int MOST_LINES = 12;
    private static final int MOST_COUNTED = 500;

    private final World world;
    private final JobEntry job;

    /** Leaves out what costs a pass over all nodes' room or a whole queue. */
    private final boolean brief;

    Explanations(World world, JobEntry job) {
        this(world, job, false);
    }

    private Explanations(World world, JobEntry job, boolean brief) {
        this.world = world;
        this.job = job;
        this.brief = brief;
    }

    static JobRequest.Reasons briefly(World world, JobEntry job, List<String> ids) {
        Explanations explanations = new Explanations(world, job, true);
        return new JobRequest.Reasons(ids.stream()
                .limit(JobRequest.MOST_REASONS)
                .map(job.graph.byId::get)
                .filter(Objects::nonNull)
                .map(explanations::reason)
                .toList());
    }

    static String of(Ending ending) {
        if (ending.message().isEmpty()) {
            return status(ending);
        }
        return ending.message().endsWith(Verdicts.ENDED_FIRST)
                ? ending.message() + ", with " + status(ending).replace("killed by ", "")
                : ending.message();
    }

    private static String status(Ending ending) {
        if (ending.signal() != null) {
            return "killed by signal " + ending.signal();
        }
        return ending.exit() != null
                ? "exit status " + ending.exit()
                : ending.kind().name().toLowerCase(Locale.ROOT);
    }

    static String of(Requirements requires) {
        StringJoiner text = new StringJoiner(", ");
        BiConsumer<String, List<String>> part = (name, values) -> {
            if (!values.isEmpty()) {
                text.add(name + " " + Printable.line(String.join(name.equals("labels") ? " and " : " or ", values)));
            }
        };
        part.accept("node", requires.node());
        part.accept("group", requires.group());
        part.accept("arch", requires.arch());
        part.accept("os", requires.os());
        part.accept("labels", requires.labels());
        return text.toString();
    }

    JobRequest.Explanation explain(String pattern) {
        List<TaskEntry> chosen = job.select(pattern);
        List<TaskEntry> shown = pattern.isEmpty() || chosen.size() > MOST_TASKS ? typical(chosen) : chosen;
        return new JobRequest.Explanation(
                job.id, job.state(), summary(), shown.stream().map(this::reason).toList());
    }

    /** What keeps the task off the node now. */
    String obstacle(TaskEntry task, NodeEntry node) {
        Amount demand = node.demand(task.spec);
        String bar = job.bars.reasons(task).get(node.name);
        if (task.live.stream().flatMap(attempt -> attempt.runs.stream()).anyMatch(run -> run.node.equals(node))) {
            return "it is there already";
        } else if (!node.accepts(job.user)) {
            return "accepts only " + node.inviter + "'s tasks";
        } else if (bar != null) {
            return bar;
        } else if (!node.meets(task.spec)) {
            return "the task requires " + of(task.spec.requires());
        } else if (!node.capacity().covers(demand)) {
            return "too small: " + node.capacity().shortfall(demand, "the node has");
        } else if (!job.abilityNeeds.areMetBy(node, task.spec)) {
            return job.abilityNeeds.obstacle(node, task.spec);
        } else if (!node.open()) {
            return node.whyClosed(world.now);
        } else if (!node.free().covers(demand)) {
            return "busy: " + node.free().shortfall(demand, "free there:");
        } else if (!Room.available(node, job.user, task).covers(demand)) {
            return "its free room is held for a task that has waited longer or has priority";
        }
        return task.spec.ranks() > 1
                ? "has room for " + Amount.plural(node.free().count(demand), "rank")
                : "has room";
    }

    /** A few of each sort, as most of a large job waits for the same reason. */
    private static List<TaskEntry> typical(List<TaskEntry> tasks) {
        Map<Integer, List<TaskEntry>> sorts = new TreeMap<>();
        for (TaskEntry task : tasks) {
            int sort = switch (task.state) {
                case FAILED -> 0;
                case SUSPENDED -> 1;
                case WAITING -> task.ready() ? 2 : 4;
                case RUNNING -> 3;
                case SKIPPED -> 5;
                case CANCELLED -> 6;
                case DONE -> 7;
            };
            List<TaskEntry> few = sorts.computeIfAbsent(sort, key -> new ArrayList<>());
            if (few.size() < (sort < 3 ? 3 : 1)) {
                few.add(task);
            }
        }
        if (sorts.size() > 1) {
            sorts.remove(7);
        }
        return sorts.values().stream().flatMap(List::stream).toList();
    }

    private String summary() {
        String counts = Arrays.stream(State.values())
                .filter(state -> job.count(state) > 0)
                .map(state -> job.count(state) + " " + state.word())
                .collect(Collectors.joining(", "));
        StringJoiner text = new StringJoiner("; ").add(counts);
        if (job.count(State.WAITING) > 0) {
            text.add(job.ready + " ready to start");
        }
        if (!job.problem.isEmpty()) {
            text.add("its policy failed, so " + job.policyUsed + " is used: " + job.problem);
        } else if (job.ended == 0 && job.lease == null && job.rest && !job.scheduler.isEmpty()) {
            text.add("its scheduler has been away for " + ago(job.unleasedSince)
                    + ", so tasks go to any node that fits");
        }
        return text.toString();
    }

    private JobRequest.Reason reason(TaskEntry task) {
        List<String> details = new ArrayList<>();
        String reason;
        if (task.state.ended()) {
            reason = ended(task);
        } else if (!task.live.isEmpty()) {
            reason = live(task.live.get(0), details);
        } else {
            reason = (task.parked && !task.held ? parked(task) : "") + waiting(task, details);
        }
        if (task.state != State.DONE) {
            for (Attempt attempt : task.attempts.subList(Math.max(0, task.attempts.size() - 3), task.attempts.size())) {
                Ending ending = attempt.ending();
                details.add("attempt " + attempt.number() + " on " + String.join(", ", attempt.nodes()) + ": "
                        + (!attempt.eviction().isEmpty() ? attempt.eviction() : ending == null ? "ended" : of(ending)));
            }
        }
        return new JobRequest.Reason(task.spec.id(), task.state, reason, brief ? List.of() : details);
    }

    private static String ended(TaskEntry task) {
        if (task.state != State.DONE) {
            return task.reason.isEmpty() ? "it was " + task.state.word() : task.reason;
        }
        if (task.reused || task.attempts.isEmpty()) {
            return "its outputs were up to date, so it did not run";
        }
        Attempt last = task.attempts.get(task.attempts.size() - 1);
        double seconds = last.ending() != null ? last.ending().seconds() : last.end() - last.start();
        return "done on " + String.join(", ", last.nodes()) + " in " + Durations.format(seconds);
    }

    private static String parked(TaskEntry task) {
        String state = task.saved == null
                ? "it will start afresh"
                : "its state (" + Sizes.format(task.saved.size()) + ") is parked at the manager";
        return (task.reason.isEmpty() ? "" : task.reason + "; ") + state + "; ";
    }

    private String live(LiveAttempt attempt, List<String> details) {
        TaskEntry task = attempt.task;
        String where = attempt.nodeNames();
        for (Run run : attempt.runs) {
            job.pins.delayOn(run.node).ifPresent(details::add);
            if (!run.node.up()) {
                details.add(run.node.name + " is " + run.node.whyClosed(world.now) + "; the task is given up in "
                        + Durations.format(Math.max(0, world.agents.givenUpAt(run.node) - world.now))
                        + " unless it returns");
            } else if (attempt.frozen && !attempt.heldByUser()) {
                details.add(run.node.name + ": "
                        + (run.node.open()
                                ? Room.available(run.node, job.user, task)
                                        .shortfall(new Amount(run.amount.cpus(), 0, 0), "free there:")
                                : run.node.whyClosed(world.now)));
            }
        }
        if (task.spec.migrate() == Migrate.SNAPSHOT && !attempt.saves()) {
            details.add("CRIU is not usable on " + where + ", so migrate: restart is used instead of snapshot");
        }
        job.bars.reasons(task).entrySet().stream()
                .limit(MOST_LINES)
                .forEach(bar -> details.add("kept off " + bar.getKey() + ": " + bar.getValue()));
        if (attempt.stop != null) {
            return "being stopped on " + where + (attempt.eviction.isEmpty() ? "" : ": " + attempt.eviction);
        } else if (attempt.queued()) {
            return "next in line on " + where;
        } else if (attempt.frozen) {
            Amount cpus = new Amount(attempt.amount().cpus(), 0, 0);
            if (!attempt.heldByUser() && !job.user.quotaLeft().covers(cpus)) {
                details.add(quota(cpus));
            }
            return "frozen on " + where + " for " + ago(attempt.frozenSince()) + ": "
                    + (attempt.heldByUser() ? "suspended by its user" : task.reason);
        }
        String racing = task.live.size() > 1
                ? ", with a second copy on " + task.live.get(1).nodeNames()
                : "";
        return (attempt.joining ? "waiting for the tasks it added, on " : "running on ") + where + " for "
                + Durations.format(attempt.secondsRun(world.now)) + racing;
    }

    private String waiting(TaskEntry task, List<String> details) {
        if (task.held || job.held) {
            return (job.held ? "its job is" : "it is") + " suspended by its user, until resumed";
        }
        if (job.gated) {
            return world.overlaps
                    .explain(job)
                    .map(reason -> "its job " + reason)
                    .orElse("its job comes after job " + String.join(", ", job.spec.after()));
        }
        if (task.unmet > 0) {
            List<String> unmet = job.graph.dependencies(task).stream()
                    .filter(dependency -> dependency.state != State.DONE)
                    .limit(MOST_NAMES)
                    .map(dependency -> dependency.quoted() + " (" + dependency.state.word() + ")")
                    .toList();
            return "waits for " + Amount.plural(task.unmet, "task") + ": " + some(unmet, task.unmet);
        }
        Amount least = new Amount(task.spec.cpus(), task.spec.memory(), task.spec.gpus()).times(task.spec.ranks());
        if (!job.user.quotaLeft().covers(least)) {
            return quota(least);
        }
        if (job.atLimit()) {
            return "the job runs " + Amount.plural(job.occupied, "task") + " already, and its limit is -j "
                    + job.spec.maxRunning();
        }
        details.addAll(brief ? List.of() : obstacles(task));
        List<NodeEntry> accepting = world.nodes.values().stream()
                .filter(node -> node.accepts(job.user))
                .collect(Collectors.toCollection(ArrayList::new));
        if (accepting.isEmpty()) {
            return world.nodes.isEmpty()
                    ? "the domain has no nodes"
                    : "no node accepts " + job.user.name() + "'s tasks";
        }
        if (!Submissions.fits(task.spec, accepting)) {
            return "it " + Submissions.misfit(task.spec, accepting);
        }
        Set<String> unfit = job.bars.nodes(task);
        accepting.removeIf(node -> unfit.contains(node.name));
        String tooOld = job.abilityNeeds.misfit(task.spec, accepting);
        return tooOld.isEmpty() ? claim(task) : "it " + tooOld;
    }

    private String claim(TaskEntry task) {
        if (task.hold != null) {
            List<String> nodes =
                    task.hold.ranks.keySet().stream().map(node -> node.name).toList();
            return "room is being cleared for it on " + some(nodes, nodes.size());
        }
        if (task.ticket != null) {
            Ring ring = task.ticket.ring();
            return "goes round the ring of " + ringName(ring.group) + " (" + Amount.plural(ring.members.size(), "node")
                    + ", " + Amount.plural(ring.tickets.size(), "token") + ") until a node takes it";
        }
        StandingClaim claim = task.claim;
        Bucket bucket = task.bucket;
        if (bucket == null && claim != null) {
            List<String> leaders = claim.behind.stream()
                    .filter(TaskEntry::blocksFollowers)
                    .map(TaskEntry::quoted)
                    .toList();
            return "its policy planned it on " + of(claim.target) + " after " + some(leaders, leaders.size())
                    + ", which has not started";
        }
        if (bucket == null) {
            return job.lease == null
                    ? "no scheduler has held its job for " + ago(job.unleasedSince) + "; after "
                            + Durations.format(Schedulers.AWAY) + " it goes to any node that fits"
                    : "its policy" + (job.policyUsed.isEmpty() ? "" : ", " + job.policyUsed + ",")
                            + " has not placed it yet ("
                            + job.unclaimed + " ready without a claim, "
                            + Amount.plural(world.room.freeNodes().size(), "node")
                            + " with a free CPU)";
        }
        int before = brief
                ? (int) bucket.tasks.headSet(task).stream()
                        .limit(MOST_COUNTED + 1)
                        .count()
                : bucket.tasks.headSet(task).size();
        String ahead =
                brief && before > MOST_COUNTED ? "more than " + MOST_COUNTED + " tasks" : Amount.plural(before, "task");
        return "waits for room on " + of(bucket.shape.target())
                + (before == 0 ? "" : ", after " + ahead + " of its job");
    }

    private List<String> obstacles(TaskEntry task) {
        Map<String, List<String>> nodesByObstacle = new LinkedHashMap<>();
        for (NodeEntry node : world.nodes.values()) {
            nodesByObstacle
                    .computeIfAbsent(obstacle(task, node), key -> new ArrayList<>())
                    .add(node.name);
        }
        return nodesByObstacle.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> -entry.getValue().size()))
                .limit(MOST_LINES)
                .map(entry -> some(entry.getValue(), entry.getValue().size()) + ": " + entry.getKey())
                .toList();
    }

    private String quota(Amount wanted) {
        UserEntry user = job.user;
        Amount quota = user.quota();
        Amount left = user.quotaLeft();
        String limit = wanted.gpus() > Math.max(0, left.gpus())
                ? Amount.plural(quota.gpus(), "GPU")
                : wanted.memory() > Math.max(0, left.memory())
                        ? Sizes.format(quota.memory()) + " of memory"
                        : Amount.plural(quota.cpus(), "CPU");
        return user.name() + "'s quota is " + limit + ": it " + left.shortfall(wanted, "and what is left is");
    }

    private static String of(Target target) {
        if (target instanceof Target.Nodes nodes) {
            return some(nodes.names(), nodes.names().size());
        }
        if (target instanceof Target.Ring ring) {
            return "the ring of " + ringName(ring.group());
        }
        return target instanceof Target.Group group ? "group " + group.name() : "any node";
    }

    private static String ringName(String group) {
        return group.isEmpty() ? "the nodes without a group" : "group " + group;
    }

    static String some(List<String> names, int count) {
        String first = String.join(", ", names.subList(0, Math.min(MOST_NAMES, names.size())));
        return count > MOST_NAMES ? first + " and " + (count - MOST_NAMES) + " more" : first;
    }

    private String ago(double time) {
        return Durations.format(Math.max(0, world.now - time));
    }
}
