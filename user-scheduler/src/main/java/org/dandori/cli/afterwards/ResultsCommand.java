package org.dandori.cli.afterwards;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.Phrases;
import org.dandori.cli.output.Words;
import org.dandori.internal.json.Ability;
import org.dandori.internal.json.TaskMetrics;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.ResultRow;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Show a row for each task: its values, state, node, time, peak memory and metrics.",
            "A task reports metrics by writing a JSON object to the file $DANDORI_METRICS. A reused task has the figures of the run that made its outputs."
        },
        footer = {"dandori results 12", "dandori results train --csv > results.csv"})
public final class ResultsCommand extends ReportingCommand {
    private static final int MOST_WARNINGS = 3;

    @Parameters(
            arity = "0..1",
            paramLabel = JobRef.LABEL,
            description = "TASK may be a pattern such as 'align-*'. Default: your latest job.")
    @Nullable
    String typed;

    @Option(names = "--csv", description = "Print CSV, for a spreadsheet.")
    boolean csv;

    private final List<String> warnings = new ArrayList<>();
    private int faults;

    private interface Sink {
        void take(ResultRow row) throws IOException;
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (csv && json) {
            throw new InputException("give --csv or --json, not both");
        }
        try (Session session = context.connect()) {
            JobRef ref = JobRef.orLatest(session, typed);
            JobSummary job = ref.firstPage(session, List.of(), 1).summary();
            if (json) {
                try (JsonGenerator out = JsonOutput.open(context)) {
                    out.writeStartArray();
                    read(session, ref, row -> write(row, out));
                    out.writeEndArray();
                    out.writeRaw('\n');
                }
            } else {
                ResultTable table = new ResultTable();
                read(session, ref, table::add);
                if (csv) {
                    table.printCsv(context.out());
                } else {
                    table.print(context);
                }
            }
            warnings.forEach(context::warn);
            if (faults > warnings.size()) {
                context.warn("the metrics of " + Words.count(faults, "task") + " in all were left out");
            }
            if (!Ability.VALUES.isIn(session.welcome().abilities())) {
                context.warn("the domain's manager is too old to keep values and metrics; upgrade the manager");
            }
            if (!job.state().ended()) {
                context.say(Phrases.title(job) + " has not ended: " + Phrases.counts(job.counts()) + ".");
            }
        }
        return Exit.DONE;
    }

    private static void write(ResultRow row, JsonGenerator json) throws IOException {
        Making made = row.made();
        json.writeStartObject();
        json.writeStringField("id", row.id());
        json.writeObjectFieldStart("values");
        for (Map.Entry<String, String> value : row.values().entrySet()) {
            json.writeStringField(value.getKey(), value.getValue());
        }
        json.writeEndObject();
        json.writeStringField("state", row.state().word());
        json.writeBooleanField("reused", row.reused());
        json.writeStringField("madeBy", made == null ? null : made.job() + "/" + made.task());
        json.writeStringField("node", row.nodes().isEmpty() ? null : row.node());
        json.writeObjectField("seconds", row.seconds());
        json.writeObjectField("peakMemory", row.peakMemory() == 0 ? null : row.peakMemory());
        json.writeFieldName("metrics");
        TaskMetrics.write(row.metrics(), json);
        json.writeEndObject();
    }

    private void read(Session session, JobRef ref, Sink sink) throws IOException, InterruptedException {
        ref.forEachPage(session, List.of(), page -> {
            int first = 0;
            List<Task> specs = List.of();
            for (TaskStatus task : page.tasks()) {
                if (task.index() >= first + specs.size()) {
                    first = task.index();
                    int last = page.tasks().get(page.tasks().size() - 1).index();
                    specs = session.call(new JobRequest.GetTable(ref.job(), first, last - first + 1))
                            .tasks();
                }
                ResultRow row =
                        ResultRow.of(task, specs.get(task.index() - first).values());
                if (!row.metricsFault().isEmpty() && faults++ < MOST_WARNINGS) {
                    warnings.add("task " + Printable.quote(row.id()) + ": " + row.metricsFault());
                }
                sink.take(row);
            }
        });
    }
}
