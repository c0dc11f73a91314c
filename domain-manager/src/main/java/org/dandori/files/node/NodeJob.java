package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.folder.Folder;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.folder.MarkedFiles;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.NetworkFolders;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Needs;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.text.Printable;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What a node has found out about one job, and the contents that it keeps for it. */
final class NodeJob {
    /** Programs there come with the system, and each node runs its own. */
    static final Set<String> SYSTEM_FOLDERS = Set.of("/bin", "/sbin", "/usr/bin", "/usr/sbin");

    final FileOrder.Owner owner;
    final Rights rights;
    final Folder home;
    final Origin origin;
    final MarkedFiles temporaries;
    final MarkedFiles kept;
    final boolean shares;

    /** Why what this node sees of the job's folder may be out of date; empty if there is no such cause. */
    final String doubt;

    private final Map<String, DataFile> files;
    private final Map<String, String> environment;
    private final Map<String, String> missingPrograms = new HashMap<>();

    NodeJob(Assignment run) {
        ToAgent.JobContext job = run.job();
        JobSpec spec = job.spec();
        owner = new FileOrder.Owner(job.job(), job.user(), job.account(), spec.folder(), spec.folderMark());
        rights = rightsOf(run.account());
        home = new Folder(Path.of(spec.folder()), rights)
                .withUmask(ProcessSettings.in(spec.env()).umask());
        origin = spec.knownOrigin();
        files = spec.files();

        boolean sameHost = FolderMark.isLocal(spec.folderMark()) && spec.host().equals(Home.hostName());
        shares = run.asUser(() -> FolderMark.isAt(home.root(), spec.folderMark(), sameHost));
        doubt = shares ? doubtAbout(home) : "";
        temporaries = MarkedFiles.temporary(spec.files());
        kept = MarkedFiles.kept(spec.files());

        environment = spec.env();
        String path = environment.getOrDefault("PATH", "");
        origin.programs().forEach((name, program) -> {
            if (!run.asUser(() -> has(name, Path.of(program.path()), path))) {
                missingPrograms.put(name, program.path());
            }
        });
    }

    private static String doubtAbout(Folder home) {
        try {
            return home.rights().call(() -> NetworkFolders.mountOf(home.root()).doubt());
        } catch (IOException unreachable) {
            // No task can start there either.
            return "";
        }
    }

    private boolean has(String name, Path program, String searchPath) {
        if (Files.isExecutable(program)) {
            return shares || !program.startsWith(home.root()) || home.root().getParent() == null;
        }
        return !name.startsWith("/")
                && SYSTEM_FOLDERS.contains(String.valueOf(program.getParent()))
                && Stream.of(searchPath.split(":", -1))
                        .anyMatch(folder -> folder.startsWith("/")
                                && Files.isExecutable(Path.of(folder).resolve(String.valueOf(program.getFileName()))));
    }

    /** The nodes that the table says hold the file. */
    List<String> placedOn(String path) {
        for (String part = path; !part.isEmpty(); part = FilePaths.parent(part)) {
            DataFile stated = files.get(part);
            if (stated != null && !stated.on().isEmpty()) {
                return stated.on();
            }
        }
        return List.of();
    }

    static Rights rightsOf(@Nullable Account account) {
        return account == null
                ? Rights.OWN
                : new Rights() {
                    @Override
                    public <T> T call(Action<T> action) throws IOException {
                        return account.call(action::run);
                    }
                };
    }

    /** Turns down a task that would run another program here than at its submitter's, or would miss its files. */
    void requireFit(Task task) throws RunException {
        if (!missingPrograms.isEmpty() && task.setup().isEmpty()) {
            for (String word : NameReader.programWords(task, environment)) {
                String path = missingPrograms.get(word);
                if (path != null) {
                    throw new RunException(
                            Needs.of(task).program().equals(word) ? Ending.Kind.UNFIT_ALIKE : Ending.Kind.UNFIT,
                            "the submitter's program " + Printable.line(path) + " is missing");
                }
            }
        }
        String cause = shares ? "" : FolderChoice.causeOfStaying(task);
        if (!cause.isEmpty()) {
            throw new RunException(
                    Ending.Kind.UNFIT_ALIKE,
                    "the job's folder " + Printable.line(owner.folder()) + " is not shared, and the task " + cause);
        }
    }
}
