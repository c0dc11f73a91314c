package org.dandori.manager.core.query;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskChanges;
import org.dandori.manager.core.state.World;

/** Requests that wait for a job's news. */
public final class Watches {
    private static final double LONGEST = 60;

    private final World world;
    private final Map<JobEntry, Map<Long, JobRequest.Watch>> waiting = new HashMap<>();

    public Watches(World world, Hooks hooks) {
        this.world = world;
        hooks.jobEnded.listen(this::ended);
    }

    public void begin(long ticket, JobEntry job, JobRequest.Watch watch) {
        boolean behind =
                !watch.states().isEmpty() && job.log.size() - job.log.position(watch.cursor()) > JobRequest.PAGE;
        if (job.hasEnded() || behind || !(watch.seconds() > 0)) {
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

    private void ended(JobEntry job) {
        Map<Long, JobRequest.Watch> watches = waiting.remove(job);
        if (watches != null) {
            watches.forEach((ticket, watch) -> answer(ticket, job, watch));
        }
    }

    private void answer(long ticket, JobEntry job, JobRequest.Watch watch) {
        int from = watch.states().isEmpty() ? job.log.size() : job.log.position(watch.cursor());
        TaskChanges.Batch batch =
                job.log.read(from, JobRequest.PAGE, task -> watch.states().contains(task.state()));
        List<TaskStatus> tasks =
                batch.tasks().stream().map(task -> task.status(false)).toList();
        world.out.reply(
                ticket,
                new JobRequest.Progress(
                        job.summary(), tasks, job.log.cursor(batch.next()), batch.next() < job.log.size(), world.now));
    }
}
