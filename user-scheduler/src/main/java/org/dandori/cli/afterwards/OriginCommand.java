package org.dandori.cli.afterwards;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.output.Words;
import org.dandori.internal.folder.outputs.Origins;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.json.TaskMetrics;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.Making;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Say which job, command, inputs and node made a file.",
            "It knows the files that tasks declare as outputs. It reads the job's folder and needs no domain, so it still answers when the job has left the history. The exit status is 1 if nothing is known of the file."
        },
        footer = {"dandori origin all.bam", "dandori origin figures/loss.png --json"})
public final class OriginCommand extends ReportingCommand {
    private static final int MOST_INPUTS_SHOWN = 20;

    @Parameters(paramLabel = "FILE", description = "An output, or a file in an output folder.")
    String typed = "";

    /** What a record of the first release lacks is null. */
    record Reply(
            String file,
            boolean exists,
            boolean changed,
            String folder,
            @Nullable String job,
            @Nullable String task,
            @Nullable String command,
            @Nullable String node,
            @Nullable Double finished,
            @Nullable Double seconds,
            List<Input> inputs,
            List<String> programs) {}

    /** @param sha256 as the run found it */
    record Input(String path, String sha256, boolean changed) {}

    @Override
    protected int run(Context context) throws IOException {
        Path file = context.resolve(typed);
        Origins.Found found = Origins.of(file, context.folder()).orElse(null);
        if (found == null && !Files.exists(file)) {
            throw new InputException("there is no file " + Printable.quote(typed) + ", and no record of one");
        }
        if (found == null) {
            context.error("there is no record that a task made " + Printable.quote(typed)
                    + "; records are kept of the files that tasks declare as outputs");
            return Exit.FAILED;
        }
        Reply reply = replyOf(file, found);
        if (json) {
            JsonOutput.print(context, reply);
        } else {
            print(context, reply, found);
        }
        return Exit.DONE;
    }

    private static Reply replyOf(Path file, Origins.Found found) {
        OutputRecord record = found.record();
        Making made = record.made();
        Set<String> changed = found.changedInputs();
        List<Input> inputs = new ArrayList<>();
        record.inputFiles().forEach((path, digest) -> inputs.add(new Input(path, digest, changed.contains(path))));
        return new Reply(
                file.normalize().toString(),
                Files.exists(file),
                !found.changed().isEmpty(),
                found.root().root().toString(),
                made == null ? null : made.job(),
                made == null ? null : made.task(),
                record.run().isEmpty() ? null : record.run(),
                made == null ? null : made.node(),
                made == null ? null : made.finished(),
                made == null ? null : made.seconds(),
                inputs,
                List.copyOf(new TreeSet<>(record.programs().keySet())));
    }

    private void print(Context context, Reply reply, Origins.Found found) throws IOException {
        PrintStream out = context.out();
        Making made = found.record().made();
        String maker = made == null
                ? "a task of an earlier release, which did not record its job, command or node"
                : "task " + Printable.quote(made.task()) + " of job " + made.job();
        out.println(Printable.line(Printable.quote(typed) + " was made by " + maker + "."));
        if (reply.changed()) {
            boolean whole = found.files().size() == 1;
            out.println(context.outStyle()
                    .yellow(
                            !reply.exists()
                                    ? "It has been deleted since."
                                    : whole
                                            ? "It has changed since, so its present content did not come from that run."
                                            : "These have changed since: " + FilePaths.some(found.changed()) + "."));
        }
        out.println();
        field(out, "Command", found.record().run().lines().toList());
        field(out, "Folder", List.of(reply.folder()));
        if (made != null) {
            String when = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss z", Locale.ROOT)
                    .format(Instant.ofEpochSecond((long) made.finished()).atZone(ZoneId.systemDefault()));
            field(out, "Node", List.of(made.node()));
            field(out, "Finished", List.of(when + ", after " + Durations.format(made.seconds())));
            field(
                    out,
                    "Metrics",
                    TaskMetrics.cells(made.metrics()).entrySet().stream()
                            .map(cell -> cell.getKey() + " = " + cell.getValue())
                            .toList());
        }
        List<String> inputs = reply.inputs().stream()
                .sorted(Comparator.comparing(input -> !input.changed()))
                .limit(MOST_INPUTS_SHOWN)
                .map(input -> input.path() + (input.changed() ? "  (changed or deleted since)" : ""))
                .collect(Collectors.toCollection(ArrayList::new));
        if (reply.inputs().size() > inputs.size()) {
            inputs.add("and " + Words.number(reply.inputs().size() - inputs.size()) + " more, which --json lists");
        }
        field(out, "Inputs", inputs.isEmpty() ? List.of("none") : inputs);
        field(out, "Programs", reply.programs());
    }

    private static void field(PrintStream out, String name, List<String> lines) {
        for (int i = 0; i < lines.size(); i++) {
            out.printf("%-10s%s%n", i == 0 ? name : "", Printable.line(lines.get(i)));
        }
    }
}
