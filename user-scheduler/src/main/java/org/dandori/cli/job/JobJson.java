package org.dandori.cli.job;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.Session;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;

/** A job as {@code --json} prints it. Scripts rely on these names. */
public final class JobJson {
    private JobJson() {}

    /** Streams the job with its tasks in these states, or all. */
    public static void print(Context context, Session session, JobRef ref, List<State> states)
            throws IOException, InterruptedException {
        try (JsonGenerator json = JsonOutput.open(context)) {
            ref.forEachPage(session, states, page -> {
                if (json.getOutputContext().inRoot()) {
                    json.writeStartObject();
                    writeSummary(json, page.summary());
                    json.writeArrayFieldStart("tasks");
                }
                for (TaskStatus task : page.tasks()) {
                    writeTask(json, task);
                }
            });
            json.writeEndArray();
            json.writeEndObject();
            json.writeRaw('\n');
        }
    }

    static void writeSummary(JsonGenerator json, JobSummary job) throws IOException {
        json.writeStringField("id", job.id());
        json.writeStringField("name", job.name());
        json.writeStringField("user", job.user());
        json.writeStringField("state", job.state().word());
        json.writeStringField("policyUsed", job.policyUsed());
        writeText(json, "policyProblem", job.problem());
        json.writeStringField("folder", job.folder());
        writeText(json, "command", job.command());
        writeTime(json, "submitted", job.submitted());
        writeTime(json, "started", job.started());
        writeTime(json, "ended", job.ended());
        writeTime(json, "predictedFinish", job.state().ended() ? 0 : job.predictedFinish());
        json.writeNumberField("lostSeconds", job.lostSeconds());
        JobSummary.Counts counts = job.counts();
        json.writeObjectFieldStart("counts");
        json.writeNumberField("waiting", counts.waiting());
        json.writeNumberField("running", counts.running());
        json.writeNumberField("suspended", counts.suspended());
        json.writeNumberField("done", counts.done());
        json.writeNumberField("failed", counts.failed());
        json.writeNumberField("skipped", counts.skipped());
        json.writeNumberField("cancelled", counts.cancelled());
        json.writeNumberField("reused", counts.reused());
        json.writeEndObject();
    }

    private static void writeTask(JsonGenerator json, TaskStatus task) throws IOException {
        Attempt last = task.state() == State.WAITING ? null : task.lastAttempt();
        Ending ending = last == null ? null : last.ending();
        json.writeStartObject();
        json.writeStringField("id", task.id());
        json.writeStringField("state", task.state().word());
        json.writeArrayFieldStart("nodes");
        for (String node : Phrases.nodes(task)) {
            json.writeString(node);
        }
        json.writeEndArray();
        json.writeObjectField("exit", ending == null ? null : ending.exit());
        json.writeObjectField("signal", ending == null ? null : ending.signal());
        json.writeNumberField("attemptCount", task.attemptCount());
        json.writeBooleanField("reused", task.reused());
        json.writeBooleanField("resumed", last != null && last.resumed());
        writeTime(json, "start", last == null ? 0 : last.start());
        writeTime(json, "finish", last == null ? 0 : last.end());
        json.writeObjectField("seconds", ending == null ? null : ending.seconds());
        json.writeObjectField("cpuSeconds", ending == null ? null : ending.cpuSeconds());
        json.writeObjectField("peakMemory", ending == null || ending.peakMemory() == 0 ? null : ending.peakMemory());
        writeText(json, "reason", Phrases.note(task));
        json.writeEndObject();
    }

    private static void writeText(JsonGenerator json, String field, String text) throws IOException {
        json.writeStringField(field, text.isEmpty() ? null : text);
    }

    private static void writeTime(JsonGenerator json, String field, double time) throws IOException {
        json.writeObjectField(field, time == 0 ? null : BigDecimal.valueOf(Math.round(time * 1e6), 6));
    }
}
