package org.dandori.manager.server.routes;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.RequiredPaths;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.text.Choices;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;

/**
 * A job whose submitter gave no proof of its folder, as over HTTP. Nobody has listed or sent its files, so its tasks
 * are kept to the nodes that see the folder, unless they choose otherwise.
 *
 * @param notes for the submitter
 */
record UnmarkedJob(JobSpec spec, List<Task> tasks, List<String> notes) {
    private static final String CAUSE = "was submitted without its files (folder: any lets it go anywhere)";

    /** Every machine has a root of its own, so a job that is to run there has no folder to be kept to. */
    static boolean is(JobSpec spec) {
        return spec.folderMark().isEmpty() && !spec.folder().equals("/");
    }

    static UnmarkedJob of(ManagerContext manager, String user, JobSpec spec, List<Task> table) throws IOException {
        if (spec.folder().indexOf('\0') >= 0) {
            throw new InputException(Printable.quote(spec.folder()) + " cannot be a job's folder");
        }
        List<Task> tasks =
                new ArrayList<>(table.stream().map(task -> placed(spec, task)).toList());
        List<String> named = table.stream()
                        .anyMatch(task -> task.requires().node().isEmpty()
                                || !Choices.arePlain(task.requires().node()))
                ? List.of()
                : table.stream()
                        .flatMap(task -> task.requires().node().stream())
                        .distinct()
                        .toList();
        FileRequest.Marked marked =
                manager.call(new Caller.OfUser(user), new FileRequest.MarkFolder(spec.folder(), spec.host(), named));
        List<String> notes = new ArrayList<>();
        if (marked.mark().isEmpty()) {
            tasks.replaceAll(UnmarkedJob::requiringThePath);
            notes.add(Printable.line(spec.folder())
                    + " was not found at the manager or on a node, so any node that has that path is trusted");
        } else if (!marked.node().isEmpty() && spec.host().isEmpty()) {
            notes.add("the job's folder is taken to be " + Printable.line(spec.folder()) + " as " + marked.node()
                    + " sees it");
        }
        if (tasks.stream().anyMatch(task -> !task.outputs().isEmpty() && !stays(task))) {
            notes.add("outputs that are made in a private folder wait at the manager for 'dandori wait' or 'fetch'");
        }
        return new UnmarkedJob(spec.withMark(marked.mark()), tasks, notes);
    }

    Submission.Submitted withNotes(Submission.Submitted submitted) {
        return new Submission.Submitted(
                submitted.job(),
                Stream.concat(submitted.notes().stream(), notes.stream()).toList());
    }

    private static Task placed(JobSpec spec, Task task) {
        if (task.folder() == FolderUse.AUTO) {
            boolean elsewhere = task.dir().startsWith("/")
                    && !FilePaths.isUnder(spec.folder(), task.dir())
                    && FolderChoice.hasNoFiles(task);
            return elsewhere || stays(task) ? task : FolderChoice.kept(task, CAUSE);
        }
        try {
            return FolderChoice.applied(spec.folder(), task);
        } catch (InputException contradiction) {
            throw new RefusedException(
                    new Refusal(Refusal.Code.BAD_INPUT, String.valueOf(contradiction.getMessage()), task.id()));
        }
    }

    private static boolean stays(Task task) {
        return !FolderChoice.causeOfStaying(task).isEmpty();
    }

    /** Without a mark, an agent of the first release would create the folder. */
    private static Task requiringThePath(Task task) {
        return !stays(task) && FolderChoice.hasNoFiles(task) ? task : RequiredPaths.adding(task, List.of("."));
    }
}
