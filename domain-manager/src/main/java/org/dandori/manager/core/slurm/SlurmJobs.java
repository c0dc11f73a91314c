package org.dandori.manager.core.slurm;

import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.jspecify.annotations.Nullable;

/** Finds the jobs and elements that Slurm's ids name. */
final class SlurmJobs {
    private final Jobs jobs;
    final NavigableMap<Long, JobEntry> active = new TreeMap<>();

    /**
     * Some or all of a job.
     *
     * @param indexes empty for all
     */
    record Named(JobSummary summary, String indexes) {
        String job() {
            return summary.id();
        }

        /** Less any that the job does not have. */
        List<TaskEntry> elementsIn(JobEntry entry) {
            if (indexes.isEmpty()) {
                return elements(entry);
            }
            return Indexes.parse(indexes).stream()
                    .mapToObj(index -> entry.graph.byId.get(Integer.toString(index)))
                    .filter(Objects::nonNull)
                    .toList();
        }
    }

    SlurmJobs(Hooks hooks, Jobs jobs) {
        this.jobs = jobs;
        hooks.jobOpened.listen(job -> {
            if (job.spec.slurm() != null) {
                active.put(number(job), job);
            }
        });
        hooks.jobEnded.listen(job -> {
            if (job.spec.slurm() != null) {
                active.remove(number(job));
            }
        });
    }

    static long number(JobEntry job) {
        return Long.parseLong(job.id);
    }

    static SlurmJob specOf(JobEntry job) {
        return Objects.requireNonNull(job.spec.slurm());
    }

    static List<TaskEntry> elements(JobEntry job) {
        return job.graph.tasks.subList(0, size(job));
    }

    /** Tasks that were added at run time come after the elements. */
    static int size(JobEntry job) {
        int size = job.graph.size();
        while (size > 0 && !job.graph.tasks.get(size - 1).parent().isEmpty()) {
            size--;
        }
        return size;
    }

    static String indexOf(TaskEntry element) {
        return specOf(element.job).array().isEmpty() ? "" : element.id();
    }

    /** Any job of the domain, also one that is not Slurm's; null if there is none. */
    @Nullable
    Named find(JobId id) {
        JobSummary summary = jobs.summary(Long.toString(id.number()));
        if (summary != null) {
            boolean lacksIndexes =
                    !id.indexes().isEmpty() && !Indexes.parse(id.indexes()).intersects(indexesOf(summary.id()));
            return lacksIndexes ? null : new Named(summary, id.indexes());
        }
        Long live = active.floorKey(id.number());
        String ended = jobs.ended.floorKey(Long.toString(id.number()));
        long array = Math.max(live == null ? 0 : live, ended == null ? 0 : Long.parseLong(ended));
        BitSet indexes = indexesOf(Long.toString(array));
        long position = id.number() - array - 1;
        if (!id.indexes().isEmpty() || position >= indexes.cardinality() - 1) {
            return null;
        }
        int index = indexes.stream().skip(position).findFirst().orElseThrow();
        return new Named(Objects.requireNonNull(jobs.summary(Long.toString(array))), Integer.toString(index));
    }

    /** Empty unless the job is an array. */
    BitSet indexesOf(String job) {
        SlurmJob spec = specOf(job);
        return spec == null || spec.array().isEmpty() ? new BitSet() : Indexes.parse(spec.array());
    }

    /** Null unless the job is one of Slurm's. */
    @Nullable
    SlurmJob specOf(String job) {
        JobEntry entry = active.get(Long.parseLong(job));
        if (entry != null) {
            return specOf(entry);
        }
        Stored.SlurmRow row = endedRow(job);
        SlurmListing listing = row == null ? null : row.listing();
        SlurmListing.Details details = listing == null ? null : listing.details();
        return details == null ? null : details.job();
    }

    Stored.@Nullable SlurmRow endedRow(String job) {
        Stored.JobRow row = jobs.ended.get(job);
        return row == null ? null : row.slurm();
    }
}
