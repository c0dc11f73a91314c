package org.dandori.manager.core.requests;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.dandori.internal.command.CommandText;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.files.FileTracker;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.lifecycle.JobWaits;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.slurm.SlurmIntake;
import org.dandori.manager.core.state.Fit;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.manager.core.state.Refusals;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** Checks a submission against the domain and makes it a job. */
public record JobIntake(World world, Jobs jobs, JobWaits waits, Tasks tasks, FileTracker files, SlurmIntake slurm) {
    private static final int MOST_ACTIVE_JOBS = 100_000;
    private static final int LONGEST_COMMAND = 300;

    public Submission.Submitted accept(UserEntry user, Event.Submitted submitted) {
        String known = jobs.idOfKey(submitted.key());
        if (known != null) {
            return new Submission.Submitted(known, List.of());
        }
        JobGraph graph = submitted.graph();
        JobSpec spec = slurm.checked(user, submitted.spec(), graph);
        if (user.jobs.size() >= MOST_ACTIVE_JOBS) {
            throw Refusals.conflict("a user may have at most " + MOST_ACTIVE_JOBS + " unfinished jobs");
        }
        if (spec.maxRunning() < 0) {
            throw Refusals.badInput("-j cannot be negative");
        }
        if (spec.failureRules().maxFailures() < 0) {
            throw Refusals.badInput("--max-failures cannot be negative");
        }
        for (String id : spec.after()) {
            JobSummary earlier = jobs.summary(id);
            if (earlier == null || !earlier.user().equals(user.name())) {
                throw Refusals.badInput("you have no job " + Printable.quote(id) + " to come after");
            }
        }
        for (String id : submitted.reused()) {
            if (!graph.byId.containsKey(id)) {
                throw Refusals.badInput("the reused task " + Printable.quote(id) + " is not in the table");
            }
        }
        Set<String> upToDate = Set.copyOf(submitted.reused());
        List<String> notes = Fit.check(
                world, user, spec, graph.examples(task -> upToDate.isEmpty() || !upToDate.contains(task.id())));
        double maxTime = world.maxTime.get();
        if (maxTime > 0 && graph.tasks.stream().anyMatch(task -> task.like().timeout() > maxTime)) {
            notes.add(
                    "the domain's --max-time of " + Durations.format(maxTime) + " ends a task before its timeout does");
        }
        JobEntry job =
                new JobEntry(world, Long.toString(world.nextJob.get()), submitted.key(), user, spec, graph, world.now);
        List<String> reused = submitted.reused();
        boolean follows = spec.after().stream()
                .map(jobs::summary)
                .anyMatch(earlier -> earlier != null
                        && earlier.state() != State.DONE
                        && (earlier.ended() == 0 || spec.failureRules().mayFollow(earlier.id(), earlier.state())));
        if (files.conflicts.outdates(job, upToDate, submitted.files()) || (follows && !reused.isEmpty())) {
            if (spec.knownOrigin().reading() != null) {
                throw Refusals.conflict(
                        "other jobs keep changing the files in " + Printable.line(spec.folder()) + "; submit again");
            }
            // The first release's command would not read the folder again.
            reused = List.of();
        }
        job.reread.set(!spec.after().isEmpty());
        job.command.set(commandOf(submitted));
        job.storeThrough(world.out, true);
        // Each element of a Slurm array has a number of its own.
        world.nextJob.set(world.nextJob.get() + (spec.slurm() == null ? 1 : graph.size()));
        world.out.add(new Change.AddJob(job.id, job.key, spec));
        files.of(job).record(submitted.files());
        jobs.open(job);
        files.conflicts.catchUp(job);
        reused.forEach(id -> tasks.apply(Objects.requireNonNull(graph.byId.get(id)), new TaskEvent.Reuse()));
        waits.check(job);
        files.conflicts.explain(job).ifPresent(reason -> notes.add("job " + job.id + " " + reason));
        return new Submission.Submitted(job.id, notes);
    }

    private static String commandOf(Event.Submitted submitted) {
        List<TaskEntry> all = submitted.graph().tasks;
        String command = submitted.command().isEmpty() && !all.isEmpty()
                ? CommandText.of(all.get(0).spec().run())
                : submitted.command();
        return Printable.shorten(command, LONGEST_COMMAND);
    }
}
