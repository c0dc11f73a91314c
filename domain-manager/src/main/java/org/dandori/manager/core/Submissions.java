package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.table.Task;

/** Checks a submission against the domain and makes it a job. */
final class Submissions {
    private static final int MOST_ACTIVE_JOBS = 100_000;

    private final World world;

    Submissions(World world) {
        this.world = world;
    }

    Submission.Submitted accept(UserEntry user, Event.Submitted submitted) {
        String known = world.jobs.idOfKey(submitted.key());
        if (known != null) {
            return new Submission.Submitted(known, List.of());
        }
        JobSpec spec = submitted.spec();
        JobGraph graph = submitted.graph();
        if (user.jobs.size() >= MOST_ACTIVE_JOBS) {
            throw Refusals.conflict("a user may have at most " + MOST_ACTIVE_JOBS + " unfinished jobs");
        }
        if (spec.maxRunning() < 0) {
            throw Refusals.badInput("-j cannot be negative");
        }
        for (String id : spec.after()) {
            JobSummary earlier = world.jobs.summary(id);
            if (earlier == null || !earlier.user().equals(user.name())) {
                throw Refusals.badInput("you have no job " + Printable.quote(id) + " to come after");
            }
        }
        for (String id : submitted.reused()) {
            if (!graph.byId.containsKey(id)) {
                throw Refusals.badInput("the reused task " + Printable.quote(id) + " is not in the table");
            }
        }
        List<String> notes = check(user, spec, graph.tasks, Set.copyOf(submitted.reused()));

        JobEntry job = new JobEntry(world, Long.toString(world.nextJob), submitted.key(), user, spec, graph, world.now);
        List<String> reused = submitted.reused();
        boolean follows = spec.after().stream()
                .map(world.jobs::summary)
                .anyMatch(earlier -> earlier != null && earlier.ended() == 0);
        if (world.overlaps.outdates(job, Set.copyOf(reused)) || (follows && !reused.isEmpty())) {
            if (spec.knownOrigin().reading() != null) {
                throw Refusals.conflict(
                        "other jobs keep changing the files in " + Printable.line(spec.folder()) + "; submit again");
            }
            // The first release's command would not read the folder again.
            reused = List.of();
        }
        job.reread = !spec.after().isEmpty();
        world.nextJob++;
        world.outbox.domainChanged();
        world.outbox.add(new Change.AddJob(job.id, job.key, spec));
        job.catalog.record(submitted.files());
        world.jobs.open(job);
        world.overlaps.catchUp(job);
        for (String id : reused) {
            TaskEntry task = Objects.requireNonNull(graph.byId.get(id));
            if (!task.state.ended()) {
                task.reused = true;
                world.tasks.end(job, task, State.DONE, "");
            }
        }
        world.jobs.checkGate(job);
        world.overlaps.explain(job).ifPresent(reason -> notes.add("job " + job.id + " " + reason));
        return new Submission.Submitted(job.id, notes);
    }

    /** Refuses a task that no node can fit, and otherwise gives warnings about what will have to wait. */
    List<String> check(UserEntry user, JobSpec spec, List<TaskEntry> tasks, Set<String> reused) {
        List<NodeEntry> nodes = world.nodes.values().stream()
                .filter(node -> node.accepts(user))
                .collect(Collectors.toCollection(ArrayList::new));
        String unfit = "";
        String overQuota = "";
        String tooOld = "";
        AbilityNeeds abilityNeeds = new AbilityNeeds(spec);
        Amount quota = user.quota();
        for (TaskEntry task : tasks) {
            Task row = task.spec;
            if (reused.contains(row.id())) {
                continue;
            }
            if (unfit.isEmpty() && !nodes.isEmpty() && !fits(row, nodes)) {
                unfit = "task " + task.quoted() + " " + misfit(row, nodes);
                if (!spec.waitForNodes()) {
                    throw Refusals.badTask(row.id(), unfit);
                }
            }
            if (tooOld.isEmpty()) {
                String misfit = abilityNeeds.misfit(row, nodes);
                tooOld = misfit.isEmpty() ? "" : "task " + task.quoted() + " " + misfit;
            }
            Amount each = new Amount(row.cpus(), row.memory(), row.gpus());
            if (overQuota.isEmpty() && quota.count(each) < row.ranks()) {
                overQuota = "task " + task.quoted() + " " + quota.shortfall(each.times(row.ranks()), "your quota is");
            }
        }
        List<String> notes = new ArrayList<>();
        if (nodes.isEmpty()) {
            notes.add(
                    world.nodes.isEmpty()
                            ? "the domain has no nodes yet; the job waits for one"
                            : "no node accepts " + user.name() + "'s tasks; the job waits for one");
        }
        if (!unfit.isEmpty()) {
            notes.add(unfit + "; it waits for a node");
        }
        if (!tooOld.isEmpty()) {
            notes.add(tooOld + "; it waits until then");
        }
        if (!overQuota.isEmpty()) {
            notes.add(overQuota + "; it waits until an admin raises that");
        }
        return notes;
    }

    /** Puts a node that fits first, as the next task is likely to fit it too. */
    static boolean fits(Task task, List<NodeEntry> nodes) {
        long ranks = 0;
        for (int index = 0; index < nodes.size(); index++) {
            NodeEntry node = nodes.get(index);
            ranks += node.meets(task) ? node.capacity().count(node.demand(task)) : 0;
            if (ranks >= task.ranks()) {
                Collections.swap(nodes, 0, index);
                return true;
            }
        }
        return false;
    }

    /** Why none of the nodes can ever hold the task, with both numbers. */
    static String misfit(Task task, List<NodeEntry> nodes) {
        List<NodeEntry> meeting =
                nodes.stream().filter(node -> node.meets(task)).toList();
        if (meeting.isEmpty()) {
            return "requires " + Explanations.of(task.requires()) + ", which no node has";
        }
        Amount wanted = new Amount(task.cpus(), task.memory(), task.gpus());
        Amount largest = meeting.stream()
                .map(NodeEntry::capacity)
                .reduce(
                        Amount.NONE,
                        (one, other) -> new Amount(
                                Math.max(one.cpus(), other.cpus()),
                                Math.max(one.memory(), other.memory()),
                                Math.max(one.gpus(), other.gpus())));
        String which = meeting.size() == nodes.size() ? "node" : "node that meets its requirements";
        if (!largest.covers(wanted)) {
            return largest.shortfall(wanted, "but the largest " + which + " has");
        }
        long ranks = meeting.stream()
                .mapToLong(node -> node.capacity().count(node.demand(task)))
                .sum();
        return ranks > 0
                ? "needs " + task.ranks() + " ranks at once, but all nodes together hold " + ranks
                : "needs " + Amount.plural(wanted.cpus(), "CPU") + ", " + Sizes.format(wanted.memory())
                        + " of memory and " + Amount.plural(wanted.gpus(), "GPU") + ", and no one " + which
                        + " has all of that";
    }
}
