package org.dandori.cli.afterwards;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.TextTable;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Drafts;
import org.dandori.internal.json.Ability;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.Sizes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = {
            "Free the disk space that Dandori takes for this folder, and for your files in the domain's caches.",
            "Your outputs stay, and so do the records that let them be reused, the logs, and whatever an unfinished job needs."
        },
        footer = {"dandori clean --dry-run", "dandori clean"})
public final class CleanCommand extends ReportingCommand {
    @Option(
            names = {"-n", "--dry-run"},
            description = "Show what would be freed, and delete nothing.")
    boolean dryRun;

    @Option(
            names = "--all",
            description =
                    "Also delete what may have no other copy: your files that outputs replaced, and large undeclared files that wait on nodes.")
    boolean all;

    private final List<Item> items = new ArrayList<>();
    private boolean incomplete;

    record Item(String place, String what, long bytes) {}

    record Reply(boolean dryRun, long bytes, List<Item> items) {}

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            cleanFolder(context, session);
            cleanCaches(context, session);
        }
        long bytes = items.stream().mapToLong(Item::bytes).sum();
        if (json) {
            JsonOutput.print(context, new Reply(dryRun, bytes, items));
        } else if (items.isEmpty()) {
            context.say("There is nothing to free.");
        } else {
            TextTable table = new TextTable(">SIZE", "WHERE", "WHAT");
            items.forEach(item -> table.row(Sizes.format(item.bytes()), item.place(), item.what()));
            table.print(context);
            context.say((dryRun ? "Without --dry-run, this would free " : "Freed ") + Sizes.format(bytes) + ".");
        }
        return incomplete ? Exit.FAILED : Exit.DONE;
    }

    private void cleanFolder(Context context, Session session) throws IOException, InterruptedException {
        Path root = context.folder();
        // In a home folder, the same name belongs to the account's state, which has none of these.
        Path own = root.resolve(FilePaths.OWN);
        free(context, own.resolve("failed"), "what failed attempts had written");
        free(context, own.resolve("previous"), "files of earlier results that were not made again");
        Path replaced = own.resolve("replaced");
        if (all) {
            free(context, replaced, "your own files that outputs replaced");
        } else if (sizeOf(replaced) > 0) {
            context.say("Keeping " + Sizes.format(sizeOf(replaced)) + " in " + root.relativize(replaced)
                    + ", your own files that outputs replaced; --all deletes them too.");
        }
        Path real = root.toRealPath();
        boolean idle = session.call(new DomainRequest.ListJobs(false, false, 0)).jobs().stream()
                .noneMatch(job -> isAt(job.folder(), real));
        if (idle) {
            try (DirectoryStream<Path> saved = Files.newDirectoryStream(root, FilePaths.SAVED_INPUT + "*")) {
                saved.forEach(file -> free(context, file, "the standard input of a job that has ended"));
            }
        }
        if (!dryRun) {
            Drafts.clear(root);
        }
    }

    private static boolean isAt(String folder, Path real) {
        try {
            return Files.isSameFile(Path.of(folder), real);
        } catch (IOException elsewhere) {
            return false;
        }
    }

    private void free(Context context, Path place, String what) {
        String name = context.folder().relativize(place).toString();
        try {
            if (Files.isRegularFile(place)
                    || (Files.isDirectory(place, LinkOption.NOFOLLOW_LINKS)
                            && !Disk.children(place).isEmpty())) {
                long bytes = sizeOf(place);
                if (!dryRun) {
                    Disk.deleteTree(place);
                }
                items.add(new Item(name, what, bytes));
            }
        } catch (IOException e) {
            incomplete = true;
            context.error("cannot free " + name + ": " + Disk.explain(e));
        }
    }

    /** No link is followed, and what cannot be read counts for nothing. */
    private static long sizeOf(Path place) {
        try {
            BasicFileAttributes facts =
                    Files.readAttributes(place, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            return facts.isDirectory()
                    ? Disk.children(place).stream()
                            .mapToLong(CleanCommand::sizeOf)
                            .sum()
                    : facts.size();
        } catch (IOException unseen) {
            return 0;
        }
    }

    private void cleanCaches(Context context, Session session) throws IOException, InterruptedException {
        if (!Ability.CLEAN.isIn(session.welcome().abilities())) {
            context.warn("the caches stay as they are, since the domain's manager is too old to clear them");
            return;
        }
        for (FileRequest.ClearedCache cache :
                session.call(new FileRequest.ClearCaches(dryRun, all)).caches()) {
            String place = cache.node().isEmpty() ? "the manager" : "node " + cache.node();
            if (!cache.problem().isEmpty()) {
                context.warn("the cache of " + place + " stays as it is: " + cache.problem());
            } else if (cache.bytes() > 0) {
                items.add(new Item(place, "cached copies of your files", cache.bytes()));
            }
        }
    }
}
