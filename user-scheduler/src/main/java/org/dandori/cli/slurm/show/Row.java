package org.dandori.cli.slurm.show;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.slurm.FilePatterns;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.slurm.SlurmJob;

/** One element, or several that wait together, at one moment. */
public record Row(SlurmListing job, SlurmListing.Element element, double now) {
    /** @param single each element gets a row of its own */
    public static List<Row> of(SlurmRequest.SlurmJobs reply, boolean single) {
        List<Row> rows = new ArrayList<>();
        for (SlurmListing job : reply.jobs()) {
            for (SlurmListing.Element element : job.elements()) {
                if (!single || Indexes.isSingle(element.indexes())) {
                    rows.add(new Row(job, element, reply.now()));
                    continue;
                }
                BitSet indexes = Indexes.parse(element.indexes());
                for (int index = indexes.nextSetBit(0); index >= 0; index = indexes.nextSetBit(index + 1)) {
                    rows.add(new Row(job, element.withIndexes(Integer.toString(index), element.number()), reply.now()));
                }
            }
        }
        return rows;
    }

    public JobId jobId() {
        return new JobId(job.job(), element.indexes(), "");
    }

    public String id() {
        String indexes = element.indexes();
        if (indexes.isEmpty()) {
            return Long.toString(job.job());
        }
        return job.job() + (Indexes.isSingle(indexes) ? "_" + indexes : "_[" + indexes() + "]");
    }

    /** With the array's limit, where they are several. */
    String indexes() {
        return element.indexes()
                + (job.throttle() == 0 || Indexes.isSingle(element.indexes()) ? "" : "%" + job.throttle());
    }

    public SlurmState state() {
        return element.state();
    }

    public SlurmListing.Details details() {
        return Objects.requireNonNull(job.details(), "details were not asked for");
    }

    public SlurmJob.Labels labels() {
        return details().job().labels();
    }

    /** One with nothing in it, if the element has not run. */
    public SlurmListing.Run run() {
        SlurmListing.Run last = element.last();
        return last != null ? last : SlurmListing.Run.NONE;
    }

    public boolean isHeld() {
        return element.reason().equals("JobHeldUser");
    }

    public boolean hasRun() {
        return element.last() != null;
    }

    String nodeList() {
        return hasRun() ? HostLists.compress(run().nodes()) : "";
    }

    String reason() {
        return element.reason().isEmpty() ? "None" : element.reason();
    }

    int cpus() {
        return hasRun() ? run().cpus() : job.cpus();
    }

    int tasks() {
        return Math.max(job.nodes(), details().job().layout().tasks());
    }

    /** When it started, or is to begin; 0 if nobody knows. */
    double start() {
        double begin = details().conditions().begin();
        return hasRun() ? run().start() : state().ended() ? element.end() : begin > now ? begin : 0;
    }

    /** When it ended, or will reach its limit; 0 if nobody knows. */
    double end() {
        return state().ended() || !hasRun() || job.limit() == 0 ? element.end() : now + job.limit() - run().seconds();
    }

    String command() {
        SlurmJob.Script script = details().job().script();
        return script == null || script.path().isEmpty()
                ? ""
                : (script.path() + " " + String.join(" ", script.arguments())).strip();
    }

    /** One of the script's files; empty for an allocation. */
    String file(Function<SlurmJob.Script, String> which) {
        SlurmJob.Script script = details().job().script();
        if (script == null || which.apply(script).isEmpty()) {
            return "";
        }
        String index = Indexes.isSingle(element.indexes()) ? element.indexes() : "";
        String node = hasRun() ? run().nodes().get(0) : "%N";
        String name = new FilePatterns(job.job(), element.number(), index, job.name(), job.user(), node, 0, -1, 0)
                .fill(which.apply(script));
        return name.startsWith("/") ? name : details().folder() + "/" + name;
    }

    /** Such as {@code cpu=2,mem=1G,node=1}. */
    String resources() {
        long memory = details().memory() * job.nodes();
        int gpus = details().gpus() * job.nodes();
        return "cpu=" + cpus() + (memory == 0 ? "" : ",mem=" + SlurmValues.memoryText(memory)) + ",node=" + job.nodes()
                + ",billing=" + cpus() + (gpus == 0 ? "" : ",gres/gpu=" + gpus);
    }

    static String orNull(String text) {
        return text.isEmpty() ? "(null)" : text;
    }
}
