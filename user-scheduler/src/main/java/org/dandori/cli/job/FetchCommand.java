package org.dandori.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.output.Words;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Get the files that tasks made on nodes without the job's folder.",
            "That is the outputs that are not in the folder, and the files left undeclared. An undeclared file replaces nothing: if its name is taken, the task's id is added to it."
        },
        footer = {"dandori fetch 12", "dandori fetch 12/align-3 --into /tmp/look"})
public final class FetchCommand extends ReportingCommand {
    @Mixin
    JobArgument.OneTask target = new JobArgument.OneTask();

    @Option(names = "--into", paramLabel = "FOLDER", description = "Put them there instead of into the job's folder.")
    @Nullable
    Path into;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            JobRef ref = JobRef.orLatest(session, target.typed);
            OutputDelivery delivery = new OutputDelivery(session.client(), ref.job());
            FileRequest.Listing outputs = delivery.list(ref.task(), FileRequest.Kind.OUTPUTS);
            Path folder = into == null ? Path.of(outputs.folder()) : context.resolve(into);
            List<OutputDelivery.Report> reports = new ArrayList<>();
            if (into == null && !OutputDelivery.isHere(outputs)) {
                throw new InputException("the job's folder " + Printable.line(outputs.host() + ":" + outputs.folder())
                        + " cannot be seen from here; name another with --into");
            } else if (into == null) {
                reports.add(delivery.deliver(context.home(), ref.task()));
            }
            reports.add(delivery.copy(folder, wanted(outputs, folder)));
            reports.add(delivery.copy(folder, renamed(delivery.list(ref.task(), FileRequest.Kind.UNDECLARED), folder)));
            List<String> files = reports.stream()
                    .flatMap(report -> report.files().stream())
                    .distinct()
                    .toList();
            List<String> problems = reports.stream()
                    .flatMap(report -> report.problems().stream())
                    .distinct()
                    .toList();
            if (json) {
                JsonOutput.print(
                        context,
                        Map.of("id", ref.job(), "folder", folder.toString(), "files", files, "problems", problems));
            } else {
                files.forEach(file -> context.out().println(Printable.line(file)));
                context.say(
                        files.isEmpty()
                                ? "Nothing was fetched."
                                : "Fetched " + Words.count(files.size(), "file") + " into " + folder + ".");
            }
            problems.forEach(context::error);
            return problems.isEmpty() ? Exit.DONE : Exit.FAILED;
        }
    }

    /** An output that came home before and has been edited since stays as it is. One made in place never left. */
    private List<FileRequest.Left> wanted(FileRequest.Listing outputs, Path folder) {
        return outputs.tasks().stream()
                .map(task -> new FileRequest.Left(
                        task.task(),
                        task.files().stream()
                                .filter(file -> file.holders().contains(FileEntry.MANAGER))
                                .filter(file -> into != null
                                        || !Files.exists(folder.resolve(file.path()), LinkOption.NOFOLLOW_LINKS))
                                .toList()))
                .toList();
    }

    private static List<FileRequest.Left> renamed(FileRequest.Listing undeclared, Path root) throws IOException {
        Folder folder = new Folder(root, Rights.OWN);
        Map<String, Long> uses = undeclared.tasks().stream()
                .flatMap(task -> task.files().stream())
                .collect(Collectors.groupingBy(FileEntry::path, Collectors.counting()));
        List<FileRequest.Left> tasks = new ArrayList<>();
        for (FileRequest.Left task : undeclared.tasks()) {
            String suffix = "." + task.task().replaceAll("[^\\p{L}\\p{N}_.-]", "_");
            List<FileEntry> files = new ArrayList<>();
            for (FileEntry file : task.files()) {
                FileEntry placed =
                        leadsOut(root, file.path()) ? file.withPath(file.path().replace('/', '_')) : file;
                placed = uses.getOrDefault(file.path(), 0L) > 1 ? placed.withPath(placed.path() + suffix) : placed;
                while (Files.exists(root.resolve(placed.path()), LinkOption.NOFOLLOW_LINKS) && !folder.has(placed)) {
                    placed = placed.withPath(placed.path() + suffix);
                }
                files.add(placed);
            }
            tasks.add(new FileRequest.Left(task.task(), files));
        }
        return tasks;
    }

    /** The user chose their outputs' paths, but not these, so no link of theirs is followed for them. */
    private static boolean leadsOut(Path root, String path) {
        for (String above = FilePaths.parent(path); !above.isEmpty(); above = FilePaths.parent(above)) {
            if (Files.isSymbolicLink(root.resolve(above)) || FilePaths.isOwn(above)) {
                return true;
            }
        }
        return false;
    }
}
