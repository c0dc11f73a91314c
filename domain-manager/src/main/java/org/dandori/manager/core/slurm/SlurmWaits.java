package org.dandori.manager.core.slurm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.dandori.internal.slurm.Conditions;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.text.Durations;
import org.dandori.manager.core.lifecycle.Attempts;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;

/**
 * Keeps a job waiting until its {@link Conditions} hold. What differs between the elements of an array, a hold or
 * {@code aftercorr}, suspends each of them instead.
 */
public final class SlurmWaits {
    private static final String HELD = "JobHeldUser";
    private static final String DEPENDENCY = "Dependency";
    private static final String NEVER = "DependencyNeverSatisfied";
    private static final String BEGIN = "BeginTime";

    /** So that an array of short elements does not have those who wait for it looked at after each one. */
    private static final double LOOK_AFTER = 0.05;

    private final World world;
    private final JobWaits waits;
    private final Tasks tasks;
    private final Attempts attempts;
    private final SlurmJobs slurm;
    private final Dependencies dependencies;

    /** By the number of the job that they wait for. */
    private final Map<Long, Set<JobEntry>> followers = new HashMap<>();

    /** The unfinished jobs of each user and name, oldest first. */
    private final Map<List<String>, NavigableMap<Long, JobEntry>> namesakes = new HashMap<>();

    private final Set<JobEntry> toCheck = new LinkedHashSet<>();
    private final Map<JobEntry, Double> reminders = new HashMap<>();
    private final Runnable checkSoon;

    SlurmWaits(World world, Hooks hooks, Jobs jobs, JobWaits waits, Tasks tasks, Attempts attempts, SlurmJobs slurm) {
        this.world = world;
        this.waits = waits;
        this.tasks = tasks;
        this.attempts = attempts;
        this.slurm = slurm;
        dependencies = new Dependencies(world, jobs, slurm);
        checkSoon = world.delayed(LOOK_AFTER, () -> {
            List<JobEntry> due = List.copyOf(toCheck);
            toCheck.clear();
            due.forEach(waits::check);
        });
        hooks.jobOpened.listen(this::opened);
        hooks.jobEnded.listen(this::ended);
        hooks.jobMustWait.listen(job -> job.spec.slurm() != null && mustWait(job));
        hooks.attemptStarting.listen(attempt -> changed(attempt.task));
        hooks.taskEnded.listen(this::changed);
    }

    static Conditions conditionsOf(JobEntry job) {
        return job.slurm.get().map(Stored.SlurmRow::conditions).orElseGet(SlurmJobs.specOf(job)::conditions);
    }

    /** Nothing more of the job starts until the new conditions hold. */
    void change(JobEntry job, Conditions next) {
        unfollow(job);
        store(job, next);
        follow(job);
        waits.block(job);
        SlurmJobs.elements(job).forEach(this::review);
        waits.check(job);
    }

    private static void store(JobEntry job, Conditions conditions) {
        job.slurm.set(Optional.of(new Stored.SlurmRow(conditions, null, "")));
    }

    private void opened(JobEntry job) {
        if (job.spec.slurm() == null) {
            return;
        }
        store(job, conditionsOf(job));
        namesakes.computeIfAbsent(nameOf(job), name -> new TreeMap<>()).put(SlurmJobs.number(job), job);
        follow(job);
        if (!conditionsOf(job).dependencies().isEmpty()) {
            if (conditionsOf(job).dependencies().stream().anyMatch(each -> isByElement(job, each))) {
                SlurmJobs.elements(job).forEach(this::review);
            }
            // After a restart, what it waits for may be restored later than it is.
            world.after(0, () -> {
                reviewAll(job);
                waits.check(job);
            });
        }
    }

    private void ended(JobEntry job) {
        if (job.spec.slurm() != null) {
            unfollow(job);
            reminders.remove(job);
            namesakes.computeIfPresent(nameOf(job), (name, others) -> {
                others.remove(SlurmJobs.number(job));
                return others.isEmpty() ? null : others;
            });
        }
        for (JobEntry follower : followersOf(job)) {
            world.after(0, () -> reviewAll(follower));
        }
    }

    private static List<String> nameOf(JobEntry job) {
        return List.of(job.user.name(), job.spec.name());
    }

    private static LongStream awaitedBy(JobEntry job) {
        return Stream.concat(
                        conditionsOf(job).dependencies().stream(),
                        SlurmJobs.specOf(job).conditions().dependencies().stream())
                .map(Dependency::on)
                .filter(Objects::nonNull)
                .mapToLong(JobId::number);
    }

    private void follow(JobEntry job) {
        awaitedBy(job)
                .forEach(other -> followers
                        .computeIfAbsent(other, unused -> new LinkedHashSet<>())
                        .add(job));
    }

    private void unfollow(JobEntry job) {
        awaitedBy(job)
                .forEach(other -> followers.computeIfPresent(other, (unused, jobs) -> {
                    jobs.remove(job);
                    return jobs.isEmpty() ? null : jobs;
                }));
    }

    private Set<JobEntry> followersOf(JobEntry job) {
        return followers.isEmpty() ? Set.of() : followers.getOrDefault(SlurmJobs.number(job), Set.of());
    }

    private void changed(TaskEntry task) {
        for (JobEntry follower : followersOf(task.job)) {
            TaskEntry corresponding = follower.graph.byId.get(task.id());
            if (follower.blocked.get()) {
                toCheck.add(follower);
                checkSoon.run();
            }
            if (corresponding != null && task.state().ended()) {
                world.after(0, () -> review(corresponding));
            }
        }
    }

    private boolean mustWait(JobEntry job) {
        store(job, settled(job, conditionsOf(job)));
        Conditions conditions = conditionsOf(job);
        if (conditions.never() && conditions.cancelIfNever()) {
            world.after(0, () -> attempts.cancel(job, job.graph.tasks, true));
        } else if (conditions.begin() > world.now) {
            remind(job, conditions.begin());
        }
        return !reasonOf(job).isEmpty();
    }

    /** Fulfilled dependencies are dropped, so that nothing depends on how long their jobs are remembered. */
    private Conditions settled(JobEntry job, Conditions conditions) {
        if (conditions.never() || conditions.dependencies().isEmpty()) {
            return conditions;
        }
        List<Dependency> left = new ArrayList<>();
        int hopeless = 0;
        for (Dependency dependency : conditions.dependencies()) {
            Dependencies.Verdict verdict = verdict(job, dependency);
            if (verdict != Dependencies.Verdict.FULFILLED) {
                left.add(dependency);
            } else if (conditions.anyOf()) {
                return conditions.withDependencies(List.of(), false, false);
            }
            hopeless += verdict == Dependencies.Verdict.NEVER ? 1 : 0;
        }
        return conditions.withDependencies(
                left, conditions.anyOf(), conditions.anyOf() ? hopeless == left.size() : hopeless > 0);
    }

    private Dependencies.Verdict verdict(JobEntry job, Dependency dependency) {
        JobId on = dependency.on();
        if (on == null) {
            NavigableMap<Long, JobEntry> all = Objects.requireNonNull(namesakes.get(nameOf(job)));
            boolean first = all.firstKey() == SlurmJobs.number(job)
                    && all.values().stream().allMatch(other -> other.equals(job) || other.live.isEmpty());
            return first ? Dependencies.Verdict.FULFILLED : Dependencies.Verdict.OPEN;
        }
        return isByElement(job, dependency)
                ? Dependencies.Verdict.OPEN
                : dependencies.of(dependency.kind(), on, dependency.delay(), time -> remind(job, time));
    }

    private static boolean isByElement(JobEntry job, Dependency dependency) {
        return dependency.kind() == Dependency.Kind.AFTERCORR
                && !SlurmJobs.specOf(job).array().isEmpty();
    }

    private void remind(JobEntry job, double time) {
        if (time < reminders.getOrDefault(job, Double.POSITIVE_INFINITY)) {
            reminders.put(job, time);
            world.timers.at(time, () -> {
                reminders.remove(job, time);
                waits.check(job);
            });
        }
    }

    private void reviewAll(JobEntry job) {
        if (conditionsOf(job).dependencies().stream().anyMatch(each -> isByElement(job, each))) {
            SlurmJobs.elements(job).forEach(this::review);
        }
    }

    /** Suspends or resumes an element that has not started, as its own conditions say. */
    void review(TaskEntry element) {
        if (!(element.phase() instanceof Phase.Unplaced) || !element.parent().isEmpty()) {
            return;
        }
        String reason = ownReason(element);
        if (reason.equals(NEVER) && conditionsOf(element.job).cancelIfNever()) {
            world.after(0, () -> attempts.cancel(element.job, List.of(element), false));
        }
        if (reason.isEmpty() == element.phase().suspended()) {
            tasks.apply(element, reason.isEmpty() ? new TaskEvent.Resume() : new TaskEvent.Suspend());
        }
    }

    private String ownReason(TaskEntry element) {
        if (element.slurm().held()) {
            return HELD;
        }
        String reason = "";
        for (Dependency dependency : conditionsOf(element.job).dependencies()) {
            JobId on = dependency.on();
            if (on != null && isByElement(element.job, dependency)) {
                JobId corresponding = new JobId(on.number(), element.id(), "");
                JobId awaited = has(on.number(), element.id()) ? corresponding : on;
                Dependencies.Verdict verdict = dependencies.of(dependency.kind(), awaited, 0, time -> {});
                if (verdict == Dependencies.Verdict.NEVER) {
                    return NEVER;
                }
                reason = verdict == Dependencies.Verdict.OPEN ? DEPENDENCY : reason;
            }
        }
        return reason;
    }

    private boolean has(long job, String index) {
        JobEntry entry = slurm.active.get(job);
        return entry != null
                ? entry.graph.byId.containsKey(index)
                : slurm.indexesOf(Long.toString(job)).get(Integer.parseInt(index));
    }

    private String reasonOf(JobEntry job) {
        Conditions conditions = conditionsOf(job);
        if (conditions.held() || conditions.never()) {
            return conditions.held() ? HELD : NEVER;
        }
        for (Dependency dependency : conditions.dependencies()) {
            if (!isByElement(job, dependency)) {
                return DEPENDENCY;
            }
        }
        return conditions.begin() > world.now ? BEGIN : "";
    }

    /** Slurm's word for the condition that keeps an element from starting; empty if none does. */
    String reasonOf(TaskEntry element) {
        String ofJob = element.job.blocked.get() ? reasonOf(element.job) : "";
        return ofJob.isEmpty() && element.phase().suspended() ? ownReason(element) : ofJob;
    }

    /** For {@code why}. */
    public Optional<String> explain(TaskEntry task) {
        JobEntry job = task.job;
        if (job.spec.slurm() == null || !task.parent().isEmpty()) {
            return Optional.empty();
        }
        Conditions conditions = conditionsOf(job);
        String awaited = conditions.dependencies().stream()
                .map(Dependency::text)
                .collect(Collectors.joining(conditions.anyOf() ? " or " : " and "));
        return Optional.ofNullable(
                switch (reasonOf(task)) {
                    case HELD -> "it is held until 'scontrol release " + job.id + "'";
                    case DEPENDENCY -> "waits for its dependency, " + awaited;
                    case NEVER ->
                        "its dependency, " + awaited + ", can never be fulfilled; 'scancel " + job.id + "' ends it";
                    case BEGIN -> "is not to begin for another " + Durations.format(conditions.begin() - world.now);
                    default -> null;
                });
    }
}
