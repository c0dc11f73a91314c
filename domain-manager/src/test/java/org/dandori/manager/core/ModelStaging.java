package org.dandori.manager.core;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.core.input.Event;

/** How a model node finds a task's inputs, by the rules of the real one: in the folder if it sees it, else by the manager's word. */
final class ModelStaging {
    private final ModelFiles files;
    private final ModelCache node;
    private final ToAgent.Start start;
    private final ModelWorkflow workflow;
    private final NavigableMap<String, FileEntry> known = new TreeMap<>();
    private String expected = "";

    ModelStaging(ModelFiles files, ModelCache node, ToAgent.Start start) {
        this.files = files;
        this.node = node;
        this.start = start;
        workflow = files.workflowOf(start.job());
        for (FileEntry file : start.inputs()) {
            if (file.path().startsWith(FilePaths.EXPECTED)) {
                expected = file.digest();
            } else {
                known.put(file.path(), file);
            }
        }
    }

    /** Has a node that sees the folder look again at the inputs that may have changed there. */
    void resolve() {
        List<String> names =
                start.task().inputs().stream().filter(this::isInDoubt).toList();
        FileFacts.Context context = files.context(node.name, start.job(), names).orElse(null);
        if (context == null || names.isEmpty()) {
            return;
        }
        List<String> atHome = !seesHome(context)
                ? List.of()
                : names.stream()
                        .filter(name -> context.files().stream()
                                .noneMatch(file -> file.path().equals(name) && !file.isHome() && !file.isFolder()))
                        .toList();
        files.simulation.tell(new Event.FilesFound(
                start.job(),
                atHome.stream()
                        .flatMap(name -> files.folder.list(name).stream())
                        .map(file -> file.alsoAt(FileEntry.HOME))
                        .toList(),
                files.simulation.files().arrivals(start.job())));
        files.context(node.name, start.job(), names)
                .orElseThrow()
                .files()
                .forEach(file -> known.put(file.path(), file));
        context.files().stream()
                .filter(file -> file.isHome()
                        && FilePaths.anyCovers(atHome, file.path())
                        && !files.folder.exists(file.path())
                        && !workflow.isTemporary(file.path()))
                .forEach(file -> known.remove(file.path()));
    }

    private boolean isInDoubt(String name) {
        List<FileEntry> entries = FilePaths.select(known, name);
        boolean mayHaveChanged =
                (!start.task().after().isEmpty() || start.files().reread())
                        && files.nodes.values().stream().anyMatch(other -> other.shares)
                        && entries.stream().anyMatch(FileEntry::isHome);
        return entries.stream().anyMatch(file -> file.lacksDigest() && !(node.shares && file.isHome()))
                || (!node.shares && (entries.isEmpty() || mayHaveChanged));
    }

    private static boolean seesHome(FileFacts.Context context) {
        return context.sharing().stream().anyMatch(context.sites()::containsKey);
    }

    /** What the task will find under one of its inputs' names. */
    List<FileEntry> view(String name) {
        Map<String, FileEntry> view = new TreeMap<>();
        if (node.shares) {
            files.folder.list(name).stream()
                    .filter(file -> !isOutdated(file))
                    .forEach(file -> view.put(file.path(), file));
        }
        FilePaths.select(known, name).stream().filter(this::isFar).forEach(file -> view.put(file.path(), file));
        return List.copyOf(view.values());
    }

    private boolean isOutdated(FileEntry file) {
        return !known.containsKey(file.path())
                && start.files().arriving().stream().anyMatch(folder -> FilePaths.covers(folder.output(), file.path()));
    }

    private boolean isFar(FileEntry file) {
        return !node.shares || !file.isHome() || hasVanished(file);
    }

    private boolean hasVanished(FileEntry file) {
        return node.shares
                && file.isHome()
                && !file.isFolder()
                && workflow.isTemporary(file.path())
                && !files.folder.exists(file.path());
    }

    /** The outputs as they are, if the task need not run. */
    Optional<List<FileEntry>> upToDate(OutputRecord recipe) {
        List<FileEntry> earlier = start.files().earlier().stream()
                .filter(file -> !file.isForeign())
                .toList();
        boolean canLook = files.nodes.values().stream().anyMatch(other -> other.shares);
        return Optional.of(earlier)
                .filter(unused -> start.saved() == null
                        && recipe.withOutputs(earlier).fingerprint().equals(expected)
                        && earlier.stream()
                                .allMatch(file -> !canLook
                                        || !file.isHome()
                                        || workflow.isTemporary(file.path())
                                        || files.folder.holds(file)));
    }

    /** Gets what is not in sight, and returns the files that nobody can deliver. */
    List<FileEntry> fetch() {
        List<FileEntry> far = known.values().stream()
                .filter(this::isFar)
                .filter(file -> !file.isFolder())
                .toList();
        FileFacts.Context context =
                files.context(node.name, start.job(), start.task().inputs()).orElse(null);
        List<FileEntry> lost = far.stream()
                .map(file -> context == null || hasVanished(file) || file.lacksDigest()
                        ? file
                        : context.files().stream()
                                .filter(now -> now.path().equals(file.path())
                                        && now.digest().equals(file.digest()))
                                .findFirst()
                                .orElse(file))
                .filter(file -> context == null || hasVanished(file) || file.lacksDigest() || !canGet(context, file))
                .toList();
        if (lost.isEmpty() && !far.isEmpty()) {
            far.forEach(file -> node.digests.add(file.digest()));
            files.simulation.tell(new Event.FilesCopied(start.job(), node.name, far));
        }
        return lost;
    }

    private boolean canGet(FileFacts.Context context, FileEntry file) {
        return node.digests.contains(file.digest())
                || files.atManager.contains(file.digest())
                || (file.isHome() && seesHome(context) && files.folder.holds(file))
                || file.holders().stream()
                        .anyMatch(holder -> context.sites().containsKey(holder)
                                && files.nodes.get(holder).digests.contains(file.digest()));
    }

    /** For a run in place: puts what was made elsewhere into the folder, and returns it. */
    List<FileEntry> bringHome() {
        start.task().inputs().forEach(name -> files.folder.remove(name, this::isOutdated));
        List<FileEntry> away =
                known.values().stream().filter(file -> !file.isHome()).toList();
        away.forEach(files.folder::write);
        return away;
    }
}
