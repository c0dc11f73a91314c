package org.dandori.manager.core.failures;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.JobPeaks;
import org.dandori.manager.core.state.TaskEntry;

/** Learns from each attempt how much memory its kind takes, for its own job and for its user's later ones. */
public final class PeakLearning {
    private static final int MOST_KINDS = 200;

    private PeakLearning() {}

    public static void learn(TaskEntry task, Ending ending) {
        JobEntry job = task.job;
        String kind = task.spec().kind();
        Stored.Peak known = job.user.peaks.get().get(kind);
        // A run that was cut short shows only that the kind takes at least so much.
        long least =
                ending.kind() == Ending.Kind.DONE ? 0 : Math.max(JobPeaks.LEAST, known == null ? 0 : known.bytes());
        if (ending.peakMemory() < least || (known == null && ending.peakMemory() < JobPeaks.LEAST)) {
            return;
        }
        long most = job.peaks.see(kind, ending.peakMemory());
        // Small differences are not worth a write.
        if (known != null
                && known.source().equals(job.peaks.source())
                && Math.abs(most - known.bytes()) <= known.bytes() / 32) {
            return;
        }
        List<Stored.Peak> all = new ArrayList<>(job.user.peaks.get().values());
        all.remove(known);
        if (most >= JobPeaks.LEAST) {
            all.add(new Stored.Peak(kind, job.peaks.source(), most));
        }
        job.user.peaks.set(byKind(all.subList(Math.max(0, all.size() - MOST_KINDS), all.size())));
    }

    public static Map<String, Stored.Peak> byKind(List<Stored.Peak> peaks) {
        Map<String, Stored.Peak> byKind = new LinkedHashMap<>();
        peaks.forEach(peak -> byKind.put(peak.kind(), peak));
        return byKind;
    }
}
