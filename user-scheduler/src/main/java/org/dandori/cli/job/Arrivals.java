package org.dandori.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Words;
import org.dandori.internal.files.Drafts;
import org.dandori.internal.files.FilePaths;
import org.dandori.internal.files.Folder;
import org.dandori.internal.files.Homecoming;
import org.dandori.internal.files.Rights;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.FileRequest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Refusal;
import org.dandori.internal.wire.RefusedException;

/** What a command that has waited for tasks does about the files that they made on other nodes. */
final class Arrivals {
    private Arrivals() {}

    /**
     * Brings the outputs home and names what was left undeclared.
     *
     * @return false if outputs that belong in a folder on this machine could not be put there
     */
    static boolean complete(Context context, Session session, JobRef ref) throws IOException, InterruptedException {
        try {
            Homecoming.Report report =
                    session.exchange(client -> new Homecoming(client, ref.job()).deliver(context.home(), ref.task()));
            report.problems().forEach(context::warn);
            FileRequest.Listing left = session.exchange(
                    client -> new Homecoming(client, ref.job()).list(ref.task(), FileRequest.Kind.UNDECLARED));
            if (Homecoming.isHere(left)) {
                Drafts.clear(Path.of(left.folder()));
            }
            left.remarks().forEach(context::warn);
            List<String> paths = left.tasks().stream()
                    .flatMap(task -> task.files().stream())
                    .map(FileEntry::path)
                    .toList();
            if (!paths.isEmpty()) {
                String who = left.tasks().size() == 1
                        ? "Task " + Printable.quote(left.tasks().get(0).task())
                        : Words.count(left.tasks().size(), "task");
                context.say(who + " ran in a private folder and left files that are not declared as outputs: "
                        + FilePaths.some(paths) + ". 'dandori fetch " + ref + "' gets them.");
            }
            return report.problems().isEmpty() || !Homecoming.isHere(left);
        } catch (RefusedException notTheOwner) {
            if (notTheOwner.code() != Refusal.Code.NOT_FOUND && notTheOwner.code() != Refusal.Code.FORBIDDEN) {
                throw notTheOwner;
            }
            return true;
        }
    }

    /** A node deletes temporary files too, but may be down, or a moment later than this command's end. */
    static void sweep(Session session, String job) throws IOException, InterruptedException {
        FileRequest.Listing spare =
                session.exchange(client -> new Homecoming(client, job).list("", FileRequest.Kind.DELETED));
        new Folder(Path.of(spare.folder()), Rights.OWN)
                .deleteUnchanged(spare.tasks().stream()
                        .flatMap(task -> task.files().stream())
                        .toList());
    }
}
