package org.dandori.manager.core.query;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.dandori.internal.gpu.GpuWords;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Sizes;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.placement.ClaimQueue;
import org.dandori.manager.core.placement.ClaimSet;
import org.dandori.manager.core.placement.Obstacles;
import org.dandori.manager.core.placement.QueueEntry;
import org.dandori.manager.core.placement.StandingClaim;
import org.dandori.manager.core.placement.StartEstimates;
import org.dandori.manager.core.ring.RingSupervisor;
import org.dandori.manager.core.slurm.SlurmWaits;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.Fit;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.NodeGpus;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.QuotaHolder;
import org.dandori.manager.core.state.Reservation;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Target;
import org.dandori.table.Migrate;

/**
 * Answers {@code why} for one job, with the numbers.
 *
 * @param brief leaves out what costs a pass over all nodes' room or a whole queue
 */
public record Explanations(
        World world,
        Capacity capacity,
        StartEstimates estimates,
        FileTracker files,
        RingSupervisor rings,
        SlurmWaits slurm,
        JobEntry job,
        ClaimQueue queue,
        boolean brief) {
    private static final int MOST_TASKS = 20;
    private static final int MOST_LINES = 12;
    private static final int MOST_COUNTED = 500;

    public JobRequest.Reasons reasons(List<String> ids) {
        return new JobRequest.Reasons(ids.stream()
                .limit(JobRequest.MOST_REASONS)
                .map(job.graph.byId::get)
                .filter(Objects::nonNull)
                .map(this::reason)
                .toList());
    }

    public JobRequest.Explanation explain(String pattern) {
        List<TaskEntry> chosen = job.select(pattern);
        List<TaskEntry> shown = pattern.isEmpty() || chosen.size() > MOST_TASKS ? typical(chosen) : chosen;
        return new JobRequest.Explanation(
                job.id, job.state(), summary(), shown.stream().map(this::reason).toList());
    }

    /** A few of each sort, as most of a large job waits for the same reason. */
    private static List<TaskEntry> typical(List<TaskEntry> tasks) {
        Map<Integer, List<TaskEntry>> sorts = new TreeMap<>();
        for (TaskEntry task : tasks) {
            int sort = switch (task.state()) {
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
            text.add(queue.ready + " ready to start");
        }
        if (job.isHalted()) {
            text.add("it stopped at its limit of " + Wording.plural(job.failures.get(), "failed task"));
        }
        if (!job.problem.get().isEmpty()) {
            text.add("its policy failed, so " + job.policyUsed.get() + " is used: " + job.problem.get());
        } else if (!job.hasEnded()
                && !job.leased
                && queue.rest
                && !job.scheduler.get().isEmpty()) {
            text.add("its scheduler has been away for " + ago(job.unleasedSince)
                    + ", so tasks go to any node that fits");
        }
        return text.toString();
    }

    private JobRequest.Reason reason(TaskEntry task) {
        List<String> details = new ArrayList<>();
        String reason;
        if (task.state().ended()) {
            reason = ended(task);
            if (task.state() == State.DONE) {
                details.addAll(keptOff(task));
            }
        } else if (!task.live().isEmpty()) {
            reason = live(task.live().get(0), details);
        } else {
            reason = (task.phase() instanceof Phase.Parked && task.pending() ? parked(task) : "")
                    + waiting(task, details);
        }
        List<String> unsuccessful =
                task.unsuccessfulDependencies().stream().map(TaskEntry::quoted).toList();
        if (!unsuccessful.isEmpty()) {
            details.add("it comes after " + Wording.some(unsuccessful) + ", which did not succeed");
        }
        if (task.state() != State.DONE) {
            for (Attempt attempt : task.attempts()
                    .subList(
                            Math.max(0, task.attempts().size() - 3),
                            task.attempts().size())) {
                Ending ending = attempt.ending();
                details.add("attempt " + attempt.number() + " on " + String.join(", ", attempt.nodes()) + ": "
                        + (!attempt.eviction().isEmpty()
                                ? attempt.eviction()
                                : ending == null ? "ended" : Wording.of(ending)));
            }
        }
        return new JobRequest.Reason(task.id(), task.state(), reason, brief ? List.of() : details);
    }

    /** The attempts still tell of it when the job has been read from the store again. */
    private List<String> keptOff(TaskEntry task) {
        Map<String, String> reasons = new TreeMap<>(job.unfit.reasons(task));
        for (Attempt attempt : task.attempts()) {
            Ending ending = attempt.ending();
            if (task.state() == State.DONE
                    && ending != null
                    && ending.kind().unfit()
                    && attempt.nodes().size() == 1) {
                reasons.putIfAbsent(attempt.nodes().get(0), ending.message());
            }
        }
        return reasons.entrySet().stream()
                .limit(MOST_LINES)
                .map(unfit -> "kept off " + unfit.getKey() + ": " + unfit.getValue())
                .toList();
    }

    private static String ended(TaskEntry task) {
        if (task.state() != State.DONE) {
            return task.phase().reason().isEmpty()
                    ? "it was " + task.state().word()
                    : task.phase().reason();
        }
        if (task.reused() || task.attempts().isEmpty()) {
            return "its outputs were up to date, so it did not run";
        }
        Attempt last = task.attempts().get(task.attempts().size() - 1);
        double seconds = last.ending() != null ? last.ending().seconds() : last.end() - last.start();
        return "done on " + String.join(", ", last.nodes()) + " in " + Durations.format(seconds);
    }

    private static String parked(TaskEntry task) {
        String state = task.saved() == null
                ? "it will start afresh"
                : "its state (" + Sizes.format(task.saved().size()) + ") is parked at the manager";
        return (task.phase().reason().isEmpty() ? "" : task.phase().reason() + "; ") + state + "; ";
    }

    private String live(LiveAttempt attempt, List<String> details) {
        TaskEntry task = attempt.task;
        String where = attempt.nodeNames();
        for (LiveRun run : attempt.runs) {
            files.of(job).pins.delayOn(run.node).ifPresent(details::add);
            if (!run.node.up()) {
                details.add(run.node.name + " is " + run.node.whyClosed(world.now) + "; the task is given up in "
                        + Durations.format(Math.max(0, world.givenUpAt(run.node) - world.now))
                        + " unless it returns");
            } else if (attempt.frozen() && !attempt.suspendedByUser()) {
                details.add(run.node.name + ": "
                        + (run.node.open()
                                ? Capacity.available(run.node, task)
                                        .shortfall(Amount.ofCpus(run.amount.cpus()), "free there:")
                                : run.node.whyClosed(world.now)));
            }
        }

        if (world.maxTime.get() > 0 && attempt.stop() == null) {
            details.add("the domain's --max-time is " + Durations.format(world.maxTime.get())
                    + ", so it may run for another "
                    + Durations.format(Math.ceil(Math.max(0, world.maxTime.get() - attempt.secondsInAll(world.now)))));
        }
        if (task.spec().tty()) {
            details.add("it has a terminal, so it stays on " + where + "; 'dandori attach' shows it to its user");
        }
        if (task.like().migrate() == Migrate.SNAPSHOT && !attempt.saves()) {
            details.add("CRIU is not usable on " + where + ", so migrate: restart is used instead of snapshot");
        }
        if (attempt.lostSeconds > 0) {
            details.add("it started afresh and lost " + Durations.format(attempt.lostSeconds) + " of work, as " + where
                    + " cannot restore its snapshot");
        }
        details.addAll(keptOff(task));
        if (attempt.stop() != null) {
            return "being stopped on " + where
                    + (attempt.eviction.get().isEmpty() ? "" : ": " + attempt.eviction.get());
        } else if (attempt.queued()) {
            return "next in line on " + where;
        } else if (attempt.frozen()) {
            Amount cpus = Amount.ofCpus(attempt.amount().cpus());
            if (!attempt.suspendedByUser() && !job.user.quotaLeft().covers(cpus)) {
                details.add(quota(cpus));
            }
            if (attempt.frozenForFairness.get()
                    && !attempt.saves()
                    && task.like().migrate() != Migrate.NEVER) {
                details.add("it keeps its work by waiting there; 'dandori move' would start it afresh elsewhere");
            }
            return "frozen on " + where + " for " + ago(attempt.frozenSince()) + ": "
                    + (attempt.suspendedByUser()
                            ? "suspended by its user"
                            : task.phase().reason())
                    + (brief ? "" : estimate(estimates.ofThaw(attempt), "go on", details));
        }
        String idle = NodeGpus.idleNote(attempt);
        String racing = task.live().size() > 1
                ? ", with a second copy on " + task.live().get(1).nodeNames()
                : "";
        return (attempt.awaiting.get() ? "waiting for the tasks it added, on " : "running on ") + where + " for "
                + Durations.format(attempt.secondsRun(world.now)) + racing + (idle.isEmpty() ? "" : "; " + idle);
    }

    private String waiting(TaskEntry task, List<String> details) {
        Optional<String> condition = slurm.explain(task);
        if (condition.isPresent()) {
            return condition.get();
        }
        if (task.phase().suspended() || job.suspended.get()) {
            return (job.suspended.get() ? "its job is" : "it is") + " suspended by its user, until resumed";
        }
        if (job.user.disabled.get()) {
            return "its user " + job.user.name() + " is disabled, until an admin enables them";
        }
        if (job.blocked.get()) {
            return files.conflicts
                    .explain(job)
                    .map(reason -> "its job " + reason)
                    .orElse("its job comes after job " + String.join(", ", job.spec.after()));
        }
        if (task.unmet > 0) {
            List<String> unmet = job.graph.dependencies(task).stream()
                    .filter(dependency -> task.waitsFor(dependency, dependency.state()))
                    .limit(Wording.MOST_NAMES)
                    .map(dependency -> dependency.quoted() + " ("
                            + dependency.state().word() + (task.tolerates(dependency) ? "; it need only end)" : ")"))
                    .toList();
            return "waits for " + Wording.plural(task.unmet, "task") + ": " + Wording.some(unmet, task.unmet);
        }
        Amount least = Amount.of(task.spec()).times(task.like().ranks());
        if (!job.user.quotaLeft().covers(least)) {
            boolean ofTeam = job.user.left().covers(least) && job.user.quota().covers(least);
            return quota(least) + (brief || !ofTeam ? "" : estimate(estimates.ofStart(task), "start", details));
        }
        for (QuotaHolder holder : job.user.quotaHolders()) {
            if (holder.isLikelyPassedBy(task)) {
                return holder.title() + "'s quota is "
                        + Sizes.format(holder.limit().memory())
                        + " of memory: it is likely to take "
                        + Sizes.format(task.likelyMemory() * task.like().ranks())
                        + ", and the running tasks leave " + Sizes.format(Math.max(0, holder.memoryLikelyLeft()));
            }
        }
        if (job.atLimit()) {
            return "the job runs " + Wording.plural(job.occupied, "task") + " already, and its limit is -j "
                    + job.spec.maxRunning();
        }
        Optional<String> resource = world.resources.explain(task);
        if (resource.isPresent()) {
            return resource.get();
        }

        details.addAll(brief ? List.of() : obstacles(task));
        List<NodeEntry> accepting = world.nodesAccepting(job.user);
        if (accepting.isEmpty()) {
            return world.nodes.isEmpty()
                    ? "the domain has no nodes"
                    : "no node accepts " + job.user.name() + "'s tasks";
        }
        if (!Fit.fits(task.spec(), accepting)) {
            return "it " + Fit.misfit(task.spec(), accepting);
        }
        Set<String> unfit = job.unfit.nodes(task);
        accepting.removeIf(node -> unfit.contains(node.name));
        String tooOld = job.abilityNeeds.misfit(task.spec(), accepting);
        return tooOld.isEmpty()
                ? claim(task)
                        + (task.expectedMemory() > 0
                                ? "; it gives no 'memory', and its kind has taken "
                                        + Sizes.format(task.expectedMemory())
                                : "")
                        + (brief || (task.reservation != null && task.reservation.kind != Reservation.Kind.TURN)
                                ? ""
                                : estimate(estimates.ofStart(task), "start", details))
                : "it " + tooOld;
    }

    /** Reads on from a reason. That nothing can be said is only a detail. */
    private static String estimate(Optional<StartEstimates.Estimate> estimate, String verb, List<String> details) {
        if (estimate.isEmpty()) {
            return "";
        }
        double seconds = estimate.get().seconds();
        if (seconds == Double.POSITIVE_INFINITY) {
            details.add("there is no estimate of when it will " + verb
                    + ": no room is due to it by its share, and nothing is known of when the tasks in its way end");
            return "";
        }
        double step = seconds < 120 ? 1 : seconds < 3 * 3600 ? 60 : 3600;
        return "; it should " + verb
                + (seconds < 1 ? " any moment" : " in about " + Durations.format(Math.round(seconds / step) * step))
                + ", " + estimate.get().cause();
    }

    private String claim(TaskEntry task) {
        if (task.reservation != null) {
            List<String> nodes = task.reservation.ranks.keySet().stream()
                    .map(node -> node.name)
                    .toList();
            return "room is being cleared for it on " + Wording.some(nodes);
        }
        Optional<String> ring = rings.whereIs(task);
        if (ring.isPresent()) {
            return "goes round " + ring.get() + " until a node takes it";
        }
        QueueEntry entry = queue.entry(task);
        StandingClaim claim = entry.claim;
        ClaimSet set = entry.set;
        if (set == null && claim != null) {
            List<String> leaders = claim.behind.stream()
                    .filter(TaskEntry::pending)
                    .map(TaskEntry::quoted)
                    .toList();
            return "its policy planned it on " + of(claim.target) + " after " + Wording.some(leaders)
                    + ", which has not started";
        }
        if (set == null) {
            return !job.leased
                    ? "no scheduler has had its job for " + ago(job.unleasedSince) + "; after "
                            + Durations.format(Schedulers.AWAY) + " it goes to any node that fits"
                    : "its policy" + (job.policyUsed.get().isEmpty() ? "" : ", " + job.policyUsed.get() + ",")
                            + " has not placed it yet ("
                            + queue.unclaimed + " ready without a claim, "
                            + Wording.plural(capacity.freeNodes().size(), "node")
                            + " with a free CPU)";
        }
        int before = brief
                ? (int) set.entries.headSet(entry).stream()
                        .limit(MOST_COUNTED + 1)
                        .count()
                : set.entries.headSet(entry).size();
        String ahead = brief && before > MOST_COUNTED
                ? "more than " + MOST_COUNTED + " tasks"
                : Wording.plural(before, "task");
        return "waits for room on " + of(set.shape.target()) + (before == 0 ? "" : ", after " + ahead + " of its job");
    }

    private List<String> obstacles(TaskEntry task) {
        Map<String, List<String>> nodesByObstacle = new LinkedHashMap<>();
        for (NodeEntry node : world.nodes.values()) {
            nodesByObstacle
                    .computeIfAbsent(Obstacles.between(task, node, world.now), key -> new ArrayList<>())
                    .add(node.name);
        }
        return nodesByObstacle.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> -entry.getValue().size()))
                .limit(MOST_LINES)
                .map(entry -> Wording.some(entry.getValue()) + ": " + entry.getKey())
                .toList();
    }

    private String quota(Amount wanted) {
        QuotaHolder holder = job.user.quotaHolders().stream()
                .filter(each -> !each.left().covers(wanted))
                .findFirst()
                .orElse(job.user);
        Amount quota = holder.limit();
        Amount left = holder.left();
        String limit = wanted.gpus() > Math.max(0, left.gpus())
                ? GpuWords.amount(quota.gpus())
                : wanted.memory() > Math.max(0, left.memory())
                        ? Sizes.format(quota.memory()) + " of memory"
                        : Wording.plural(quota.cpus(), "CPU");
        return holder.title() + "'s quota is " + limit + ": it " + left.shortfall(wanted, "and what is left is");
    }

    private static String of(Target target) {
        if (target instanceof Target.Nodes nodes) {
            return Wording.some(nodes.names());
        }
        if (target instanceof Target.Ring ring) {
            return RingSupervisor.nameOf(ring.group());
        }
        return target instanceof Target.Group group ? "group " + group.name() : "any node";
    }

    private String ago(double time) {
        return Durations.format(Math.max(0, world.now - time));
    }
}
