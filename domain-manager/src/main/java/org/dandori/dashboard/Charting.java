package org.dandori.dashboard;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.dandori.internal.protocol.Charts;
import org.dandori.internal.protocol.DomainRequest;
import org.dandori.internal.protocol.JobRequest;
import org.dandori.internal.protocol.NodeStatus;

/** Draws jobs, keeping the few that are being looked at. Any thread may use it. */
public final class Charting {
    private static final int JOBS_KEPT = 6;

    private final Map<String, Timeline> kept = new LinkedHashMap<>();

    public Charts.Chart chart(Asker manager, Charts.GetChart request) {
        // Refused here, before someone else's job is even looked up.
        manager.ask(new JobRequest.GetStatus(request.job(), "", List.of(), 0, 0));
        Timeline timeline = timeline(request.job());
        synchronized (timeline) {
            JobRequest.Progress news = timeline.refresh(manager);
            List<NodeStatus> nodes = manager.ask(new DomainRequest.ListNodes()).nodes();
            return new Layout(timeline, news.summary(), news.now(), nodes)
                    .chart(request.firstNode(), request.nodeCount());
        }
    }

    public Charts.Report report(Asker manager, String job) throws IOException {
        Charts.Chart chart = chart(manager, new Charts.GetChart(job, 0, 0));
        return new Charts.Report(Pages.report(chart), chart.bound());
    }

    /** Lets go of every job; they are read again when next asked for. */
    public synchronized void forget() {
        kept.clear();
    }

    private synchronized Timeline timeline(String job) {
        Timeline timeline = Objects.requireNonNullElseGet(kept.remove(job), () -> new Timeline(job));
        kept.put(job, timeline);
        if (kept.size() > JOBS_KEPT) {
            kept.remove(kept.keySet().iterator().next());
        }
        return timeline;
    }
}
