package org.dandori.cli.domain;

import java.io.IOException;
import java.time.Duration;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest.BackupStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Sizes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code domain set} that schedule backups. */
final class BackupOptions {
    @Option(
            names = "--backup-to",
            paramLabel = "FOLDER",
            description = "Take backups into this folder, as the manager's machine sees it; 'off' ends them.")
    @Nullable
    String folder;

    @Option(names = "--backup-every", paramLabel = "TIME", description = "How often. Default: 6h.")
    @Nullable
    String every;

    boolean isGiven() {
        return folder != null || every != null;
    }

    void apply(Context context, Session session) throws IOException, InterruptedException {
        if (!isGiven()) {
            return;
        } else if ("".equals(folder)) {
            throw new InputException("--backup-to needs a folder, or 'off'");
        }
        SuccessionRequest.ScheduleBackups request = new SuccessionRequest.ScheduleBackups(
                folder == null
                        ? null
                        : folder.equals("off") ? "" : context.resolve(folder).toString(),
                Values.optional("--backup-every", every, Values::positiveTime));
        // The first one is taken at once.
        session.client().timeout(Duration.ofHours(1));
        BackupStatus status = session.call(request);
        if (status.folder().isEmpty()) {
            context.say("No more backups are taken. Those that were are kept.");
            return;
        }
        context.say("Saved and verified " + status.newest() + " (" + Sizes.format(status.bytes())
                + "). Another follows every " + Durations.format(status.every()) + ".");
        if (status.sameDisk()) {
            context.warn("that folder is on the manager's own disk, and would be lost with it");
        }
    }

    static String describe(BackupStatus status, double now) {
        return status.folder().isEmpty()
                ? "none; 'dandori domain set --backup-to FOLDER' schedules them"
                : (status.problem().isEmpty() ? "" : "FAILING; ") + "every " + Durations.format(status.every()) + " to "
                        + status.folder() + (status.sameDisk() ? ", on the manager's own disk" : "")
                        + "; last verified "
                        + Words.ago(now - status.taken()) + " (" + Sizes.format(status.bytes()) + ")";
    }
}
