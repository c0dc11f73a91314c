package org.dandori.cli.run;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.dandori.cli.output.Words;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.submission.JobFiles;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Choices;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;
import org.dandori.policy.GpuChoice;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;

/**
 * Settles what depends on which nodes see the job's folder: a command that was typed stays with them, as it would
 * at a prompt, and the user hears once of tasks that may start in an empty folder instead.
 */
final class FolderSurvey {
    private static final String TYPED = "is a command that declares no files (--folder any lets it go anywhere)";
    private static final int NODES_NAMED = 3;

    private final List<Task> tasks;
    private final boolean interactive;

    /** By id, as the user wrote them, where they declare files or choose a folder. */
    private final Map<String, Task> written = new HashMap<>();

    /** The nodes that are taken to lack the folder only because they did not say. */
    private Set<String> neverAnswered = Set.of();

    /**
     * @param table as the user wrote it
     * @param tasks with all that has been found out about their files
     * @param interactive whether they are a single command or a line of the shell
     */
    FolderSurvey(List<Task> table, List<Task> tasks, boolean interactive) {
        this.tasks = tasks;
        this.interactive = interactive;
        for (int place : TaskPages.placesWhere(
                table, task -> task.folder() != FolderUse.AUTO || !FolderChoice.hasNoFiles(task))) {
            written.put(TaskPages.idAt(table, place), TaskPages.likeOf(table, place));
        }
    }

    /** Where a task would run, for a dry run, which asks no node. Empty if it may run anywhere. */
    String describe(Task task) {
        String cause = FolderChoice.causeOfStaying(task);
        if (task.folder() == FolderUse.PRIVATE || (task.repeatable() && cause.isEmpty())) {
            return "in a private folder";
        }
        if (!cause.isEmpty()) {
            return "by the folder: it " + cause;
        }
        return prefersTheFolder(task) ? "by the folder, if a node sees it" : "";
    }

    /** Returns the tasks as they are to be submitted. */
    List<Task> settle(Client client, JobFiles.Prepared prepared, Consumer<String> say) throws IOException {
        JobSpec spec = prepared.spec();
        Set<String> reused = new HashSet<>(prepared.reused());
        if (!interactive && bare(tasks, reused).findAny().isEmpty()) {
            return tasks;
        }
        boolean alone = client.call(survey(spec, false, false)).alone();
        // With one node, a task that it cannot hold is refused, unless the job is to wait for another.
        Nodes nodes = alone && !spec.waitForNodes() ? Nodes.ONLY_THIS_MACHINE : look(client, spec);
        List<Task> placed = interactive
                ? tasks.stream()
                        .map(task ->
                                prefersTheFolder(task) && nodes.canKeep(task) ? FolderChoice.kept(task, TYPED) : task)
                        .toList()
                : tasks;
        noteEmptyFolders(placed, reused, nodes, spec.folder(), say);
        return placed;
    }

    /** The places of those that will run, and bring nothing. */
    private IntStream bare(List<Task> all, Set<String> reused) {
        return Arrays.stream(TaskPages.placesWhere(all, this::bringsNothing))
                .filter(place -> reused.isEmpty() || !reused.contains(TaskPages.idAt(all, place)));
    }

    private boolean prefersTheFolder(Task task) {
        return interactive
                && !written.containsKey(task.id())
                && task.requires().node().stream().noneMatch(Choices::isPlain)
                && !task.dir().startsWith("/")
                && FolderChoice.causeOfStaying(task).isEmpty();
    }

    /** Whether a private folder would hold nothing for the task, or only its own program. */
    private boolean bringsNothing(Task task) {
        if (task.dir().startsWith("/") || !FolderChoice.causeOfStaying(task).isEmpty()) {
            return false;
        }
        if (task.inputs().isEmpty()) {
            return true;
        }
        Task asWritten = written.get(task.id());
        return task.after().isEmpty() && (asWritten == null || FolderChoice.hasNoFiles(asWritten));
    }

    private Nodes look(Client client, JobSpec spec) throws IOException {
        List<NodeStatus> up = client.call(new DomainRequest.ListNodes()).nodes().stream()
                .filter(node -> node.up()
                        && (node.inventory().accept() != Accept.INVITER
                                || node.inviter().equals(client.welcome().user())))
                .toList();
        if (!spec.knownOrigin().sharing().isEmpty()) {
            return Nodes.of(up, spec.knownOrigin().sharing(), List.of());
        }
        FileRequest.Sharing sharing = client.call(survey(spec, true, true));
        Nodes nodes = Nodes.of(up, sharing.nodes(), sharing.silent());
        boolean unsettled = !sharing.silent().isEmpty()
                && TaskPages.examples(tasks).stream().anyMatch(task -> prefersTheFolder(task) && !nodes.canKeep(task));
        if (!unsettled) {
            return nodes;
        }
        FileRequest.Sharing patient = client.call(survey(spec, true, false));
        neverAnswered = Set.copyOf(patient.silent());
        return Nodes.of(up, patient.nodes(), List.of());
    }

    private static FileRequest.Survey survey(JobSpec spec, boolean ask, boolean brief) {
        return new FileRequest.Survey(spec.folder(), spec.folderMark(), ask, 0, List.of(), brief);
    }

    private void noteEmptyFolders(
            List<Task> all, Set<String> reused, Nodes nodes, String folder, Consumer<String> say) {
        Predicate<Task> alwaysPrivate = task -> task.folder() == FolderUse.PRIVATE || task.repeatable();
        BitSet mayBePrivate = new BitSet();
        Arrays.stream(TaskPages.placesWhere(
                        all, alwaysPrivate.or(task -> nodes.lacking().stream().anyMatch(node -> fits(task, node)))))
                .forEach(mayBePrivate::set);
        IntSummaryStatistics affected =
                bare(all, reused).filter(mayBePrivate::get).summaryStatistics();
        if (affected.getCount() == 0) {
            return;
        }
        Task first = all.get(affected.getMin());
        String who = affected.getCount() == 1
                ? "Task " + Printable.quote(first.id()) + " declares no inputs, so it starts"
                : Words.count(affected.getCount(), "task") + " declare no inputs, so they start";
        String what = " in an empty folder" + (first.inputs().isEmpty() ? "" : " (but for the program)");
        if (alwaysPrivate.test(first)) {
            say.accept(who + what + ". Only declared inputs are brought to a private folder.");
            return;
        }
        List<String> names = nodes.lacking().stream()
                .filter(node -> fits(first, node))
                .map(NodeStatus::name)
                .toList();
        say.accept(who + what + " on " + Words.some(names, NODES_NAMED) + ", which cannot see " + Printable.line(folder)
                + (names.stream().anyMatch(neverAnswered::contains) ? " or did not answer in time" : "")
                + ". Declare inputs and outputs to have files carried"
                + (nodes.canKeep(first) ? ", or choose folder: shared." : "."));
    }

    private static boolean fits(Task task, NodeStatus node) {
        return room(task, node) > 0;
    }

    /** How many of the task's processes the node holds when it is idle. */
    private static long room(Task task, NodeStatus node) {
        Inventory has = node.inventory();
        if (!task.requires().admits(node.name(), has.arch(), has.os(), node.group(), node.labels())
                || !ContainerRuntimes.canRun(has.possibleRuntimes(), task.image())) {
            return 0;
        }
        long byCpus = has.cpus() / (task.exclusive() ? Math.max(task.cpus(), has.cpus()) : task.cpus());
        long byMemory = task.memory() == 0 ? byCpus : has.memory() / task.memory();
        long byGpus = task.gpus() == 0 ? byCpus : GpuChoice.count(has.installedGpus(), task);
        return Math.min(byCpus, Math.min(byMemory, byGpus));
    }

    /** The nodes that are up, by whether they see the folder. One that was slow to say is in neither list. */
    private record Nodes(boolean onlyThisMachine, List<NodeStatus> sharing, List<NodeStatus> lacking) {
        static final Nodes ONLY_THIS_MACHINE = new Nodes(true, List.of(), List.of());

        static Nodes of(List<NodeStatus> up, List<String> sharing, List<String> silent) {
            Set<String> seeing = Set.copyOf(sharing);
            Set<String> unknown = Set.copyOf(silent);
            Nodes nodes = new Nodes(false, new ArrayList<>(), new ArrayList<>());
            for (NodeStatus node : up) {
                if (seeing.contains(node.name())) {
                    nodes.sharing.add(node);
                } else if (!unknown.contains(node.name())) {
                    nodes.lacking.add(node);
                }
            }
            return nodes;
        }

        /** Whether those that see the folder could ever hold the task. */
        boolean canKeep(Task task) {
            return onlyThisMachine
                    || sharing.stream().mapToLong(node -> room(task, node)).sum() >= task.ranks();
        }
    }
}
