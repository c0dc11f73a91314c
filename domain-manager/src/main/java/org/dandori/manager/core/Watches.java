package org.dandori.manager.core;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.TaskStatus;

/** Requests that wait for a job's news. */
final class Watches {
    private static final double LONGEST = 60;

    private final World world;
    private final Map<JobEntry, Map<Long, JobRequest.Watch>> waiting = new HashMap<>();

    Watches(World world) {
        this.world = world;
    }

    void begin(long ticket, JobEntry job, JobRequest.Watch watch) {
        boolean behind =
                !watch.states().isEmpty() && job.log.size() - job.log.position(watch.cursor()) > JobRequest.PAGE;
        if (job.ended > 0 || behind || !(watch.seconds() > 0)) {
            answer(ticket, job, watch);
            return;
        }
        waiting.computeIfAbsent(job, key -> new LinkedHashMap<>()).put(ticket, watch);
        world.after(Math.min(LONGEST, watch.seconds()), () -> {
            Map<Long, JobRequest.Watch> watches = waiting.get(job);
            if (watches != null && watches.remove(ticket) != null) {
                answer(ticket, job, watch);
            }
        });
    }

    void ended(JobEntry job) {
        Map<Long, JobRequest.Watch> watches = waiting.remove(job);
        if (watches != null) {
            watches.forEach((ticket, watch) -> answer(ticket, job, watch));
        }
    }

    private void answer(long ticket, JobEntry job, JobRequest.Watch watch) {
        int from = watch.states().isEmpty() ? job.log.size() : job.log.position(watch.cursor());
        ChangeLog.Batch batch =
                job.log.read(from, JobRequest.PAGE, task -> watch.states().contains(task.state));
        List<TaskStatus> tasks = batch.tasks().stream()
                .map(task -> JobQueries.statusOf(task, false))
                .toList();
        world.outbox.add(new Effect.Reply(
                ticket,
                new JobRequest.Progress(
                        job.summary(), tasks, job.log.cursor(batch.next()), batch.next() < job.log.size(), world.now)));
    }
}
