package org.dandori.manager.core.state;

import java.util.HashMap;
import java.util.Map;
import org.dandori.manager.core.output.Stored;
import org.dandori.table.Task;

/** How much memory a job's tasks are expected to take where they do not say: what their kind has been seen to take. */
public final class JobPeaks {
    /** Less than this fills no node, and is not worth slowing small tasks for. */
    public static final long LEAST = 32 << 20;

    private final JobEntry job;
    private final Map<String, Expected> expected = new HashMap<>();
    private final Map<String, Long> seen = new HashMap<>();

    /** @param close it comes from this job or an earlier run of it, and not just from the same program */
    public record Expected(long bytes, boolean close) {
        static final Expected NOTHING = new Expected(0, false);
    }

    JobPeaks(JobEntry job) {
        this.job = job;
    }

    /** Ranks start together or not at all, so a guess could keep them waiting for ever. */
    public Expected expected(Task task) {
        if (task.memory() > 0 || task.ranks() > 1) {
            return Expected.NOTHING;
        }
        Expected own = expected.get(task.kind());
        return own != null ? own : fromEarlier(task.kind());
    }

    private Expected fromEarlier(String kind) {
        Stored.Peak peak = job.user.peaks.get().get(kind);
        return peak == null
                ? Expected.NOTHING
                : new Expected(peak.bytes(), peak.source().equals(source()));
    }

    public String source() {
        return job.spec.name() + " in " + job.spec.folder();
    }

    /** Takes in what a run took, and returns the most that this job's runs of the kind have. */
    public long see(String kind, long bytes) {
        Expected before = expected.containsKey(kind) ? expected.get(kind) : fromEarlier(kind);
        // The heavy tasks of the last run may come late in this one, but another job's say nothing of these.
        long most = Math.max(bytes, before.close() ? before.bytes() : 0);
        expected.put(kind, most < LEAST ? Expected.NOTHING : new Expected(most, true));
        return seen.merge(kind, bytes, Math::max);
    }
}
