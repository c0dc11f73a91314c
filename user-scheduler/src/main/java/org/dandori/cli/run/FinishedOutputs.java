package org.dandori.cli.run;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.output.Words;
import org.dandori.internal.folder.Drafts;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.NetworkCache;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.home.NetworkFolders;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.Printable;

/** What a command that has waited for tasks does about the files that they made on other nodes. */
public final class FinishedOutputs {
    private FinishedOutputs() {}

    /**
     * Brings the outputs home and names what was left undeclared.
     *
     * @return false if outputs that belong in a folder on this machine could not be put there
     */
    public static boolean complete(Context context, Session session, JobRef ref)
            throws IOException, InterruptedException {
        try {
            OutputDelivery.Report report = session.exchange(
                    client -> new OutputDelivery(client, ref.job()).deliver(context.home(), ref.task()));
            report.problems().forEach(context::warn);
            FileRequest.Listing left = session.exchange(
                    client -> new OutputDelivery(client, ref.job()).list(ref.task(), FileRequest.Kind.UNDECLARED));
            if (OutputDelivery.isHere(left)) {
                Drafts.clear(Path.of(left.folder()));
                showOutputs(session, ref, Path.of(left.folder()));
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
                context.say(who + " ran in a private folder and left files that did not come home: "
                        + FilePaths.some(paths) + ". 'dandori fetch " + ref + "' gets them.");
            }
            return report.problems().isEmpty() || !OutputDelivery.isHere(left);
        } catch (RefusedException notTheOwner) {
            rethrowUnlessAnothersJob(notTheOwner);
            return true;
        }
    }

    /** The user's next command must find what other machines have written in the folder. */
    private static void showOutputs(Session session, JobRef ref, Path folder) throws IOException, InterruptedException {
        if (NetworkFolders.mountOf(folder).isRemote()) {
            FileRequest.Listing outputs = session.exchange(
                    client -> new OutputDelivery(client, ref.job()).list(ref.task(), FileRequest.Kind.OUTPUTS));
            NetworkCache.refreshWithRecords(
                    folder,
                    outputs.tasks().stream()
                            .flatMap(task -> task.files().stream())
                            .map(FileEntry::path));
        }
    }

    /** A node deletes temporary files too, but may be down, or a moment later than this command's end. */
    static void sweep(Session session, String job) throws IOException, InterruptedException {
        try {
            FileRequest.Listing spare =
                    session.exchange(client -> new OutputDelivery(client, job).list("", FileRequest.Kind.DELETED));
            if (!spare.tasks().isEmpty() && OutputDelivery.isHere(spare)) {
                new Folder(Path.of(spare.folder()), Rights.OWN)
                        .deleteUnchanged(spare.tasks().stream()
                                .flatMap(task -> task.files().stream())
                                .toList());
            }
        } catch (RefusedException refused) {
            rethrowUnlessAnothersJob(refused);
        }
    }

    /** Anyone may wait for a job, but only its owner is told of its files. */
    private static void rethrowUnlessAnothersJob(RefusedException refused) {
        if (refused.code() != Refusal.Code.NOT_FOUND && refused.code() != Refusal.Code.FORBIDDEN) {
            throw refused;
        }
    }
}
