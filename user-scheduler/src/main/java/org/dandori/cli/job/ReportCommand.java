package org.dandori.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Write a job's chart as one HTML file, and say what bounded the job.",
            "The file needs nothing else, so it can be mailed."
        },
        footer = {"dandori report 12", "dandori report 12 -o align.html"})
public final class ReportCommand extends ReportingCommand {
    @Parameters(
            arity = "0..1",
            paramLabel = JobRef.LABEL,
            description = "Default: your latest job. A task gives its whole job.")
    @Nullable
    String job;

    @Option(
            names = {"-o", "--out"},
            paramLabel = "FILE",
            description = "Default: dandori-job-ID.html.")
    @Nullable
    String out;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            String id = JobRef.orLatest(session, job).job();
            Charts.Report report = session.call(new Charts.GetReport(id));
            String name = out != null ? out : "dandori-job-" + id + ".html";
            try {
                Files.writeString(context.resolve(name), report.html());
            } catch (IOException e) {
                throw new InputException(
                        "cannot write " + Printable.quote(name) + ": " + whyNot(context.resolve(name), e), e);
            }
            Charts.Bound bound = report.bound();
            if (json) {
                Map<String, Double> parts = new LinkedHashMap<>();
                bound.parts().forEach(part -> parts.put(part.cause(), part.seconds()));
                JsonOutput.print(
                        context,
                        new TreeMap<>(Map.of(
                                "id",
                                id,
                                "file",
                                context.resolve(name).toString(),
                                "boundBy",
                                bound.cause(),
                                "criticalPath",
                                bound.criticalPath(),
                                "seconds",
                                parts)));
            } else {
                context.out().println(Printable.line(bound.sentence()));
                bound.parts()
                        .forEach(part -> context.out()
                                .printf(
                                        "  %-16s %s%n",
                                        part.label().isEmpty() ? part.cause() : part.label(),
                                        Durations.format(part.seconds())));
                context.out().println("Chart: " + Printable.line(name));
            }
        }
        return Exit.DONE;
    }

    private static String whyNot(Path file, IOException failure) {
        Path folder = file.toAbsolutePath().resolveSibling("");
        if (!Files.isDirectory(folder)) {
            return "there is no folder " + Printable.line(folder.toString());
        }
        return Files.isDirectory(file) ? "it is a folder; name a file in it" : Disk.explain(failure);
    }
}
