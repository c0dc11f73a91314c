package org.dandori.cli.domain;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Sizes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Save all that the manager keeps, while it runs.",
            "The file holds the domain's key and its jobs' environments, so keep it private."
        },
        footer = {"dandori domain backup lab.zip", "dandori domain backup | ssh vault 'cat > lab.zip'"})
public final class DomainBackupCommand extends Subcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description = "Replaced only once the new backup is whole. Default, or -: standard output.")
    String file = "-";

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        if (file.equals("-")) {
            if (context.terminal().showsOut()) {
                throw new InputException("name a file for the backup, such as: dandori domain backup lab.zip");
            }
            download(context, context.out());
            if (context.out().checkError()) {
                throw new CommandFailure(Exit.DOMAIN, "the backup could not be written whole to standard output");
            }
            return Exit.DONE;
        }
        Path target = context.resolve(file);
        Path folder = target.resolveSibling("");
        if (Files.isDirectory(target) || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw new InputException("cannot write the file " + target);
        }
        PrivateFiles.replace(target, folder, draft -> {
            try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                download(context, Channels.newOutputStream(channel));
                channel.force(true);
            }
        });
        context.say("Saved the domain in " + target + " (" + Sizes.format(Files.size(target)) + ").");
        return Exit.DONE;
    }

    private static void download(Context context, OutputStream out) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            // Nothing arrives while a large store is being copied.
            session.client().timeout(Duration.ofHours(1));
            session.client().download(new ManagerRequest.Backup(), out);
        }
    }
}
