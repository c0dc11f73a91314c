package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;

/** Deletes one job's temporary files once nothing is going to read them. */
record TemporaryFiles(World world, FileConflicts conflicts, JobEntry job, FileCatalog catalog) {

    /** Deletes those that this task was the last to read. */
    void taskEnded(TaskEntry task) {
        if (task.state() == State.DONE && !catalog.temporary.isEmpty() && job.spec.origin() != null) {
            discard(catalog.select(Reads.of(task.like())).stream()
                    .filter(file -> isSpare(file) && !hasReader(file))
                    .toList());
        }
    }

    /** Deletes those that nothing read, unless a retry could want them. */
    void jobEnded() {
        if (!catalog.temporary.isEmpty() && job.spec.origin() != null && job.state() == State.DONE) {
            discard(catalog.select(List.of(".")).stream().filter(this::isSpare).toList());
            order(catalog.outdatedAtHome.values().stream().filter(this::isSpare).toList());
            catalog.outdatedAtHome.clear();
        }
    }

    /** One that another job uses is left to that job. */
    private boolean isSpare(FileEntry file) {
        return !file.holders().isEmpty()
                && !file.isForeign()
                && catalog.temporary.covers(file.path())
                && catalog.makersOf(file.path()).findAny().isPresent()
                && catalog.makersOf(file.path()).allMatch(maker -> maker.state() == State.DONE)
                && !conflicts.isUsedByAnother(job, file.path());
    }

    /** Searches the fewer of a maker's dependents and the file's possible readers, so that a split costs linear time. */
    private boolean hasReader(FileEntry file) {
        List<List<TaskEntry>> possible = catalog.paths.possibleReaders(file.path());
        int count = possible.stream().mapToInt(List::size).sum();
        return catalog.makersOf(file.path())
                .anyMatch(maker -> maker.dependents.size() <= count
                        ? lastFirst(maker.dependents).anyMatch(task -> willRead(task, file))
                        : possible.stream()
                                .anyMatch(tasks -> lastFirst(tasks)
                                        .anyMatch(task -> willRead(task, file)
                                                && task.like().after().contains(maker.id()))));
    }

    /** Later tasks tend to end later, so from the back a search for one that has not ended is short. */
    private static Stream<TaskEntry> lastFirst(List<TaskEntry> tasks) {
        return IntStream.rangeClosed(1, tasks.size()).mapToObj(back -> tasks.get(tasks.size() - back));
    }

    private static boolean willRead(TaskEntry task, FileEntry file) {
        return task.state() != State.DONE
                && (FilePaths.anyCovers(Reads.of(task.like()), file.path())
                        || !task.like().requires().paths().isEmpty());
    }

    private void discard(List<FileEntry> spare) {
        order(spare);
        catalog.record(spare.stream().map(file -> file.withHolders(List.of())).toList());
    }

    private void order(List<FileEntry> spare) {
        Map<String, List<FileEntry>> byNode = new TreeMap<>();
        for (FileEntry file : spare) {
            Set<String> holders = new TreeSet<>(file.holders());
            // An earlier job may have left the same contents in the folder, unknown to this one.
            job.spec.knownOrigin().sharing().stream()
                    .filter(this::isUp)
                    .findFirst()
                    .ifPresent(holders::add);
            holders.stream()
                    .filter(this::isUp)
                    .forEach(node -> byNode.computeIfAbsent(node, unused -> new ArrayList<>())
                            .add(file.alsoAt(FileEntry.HOME)));
        }
        byNode.forEach((node, some) ->
                world.out.tell(world.node(node), new ToAgent.AboutFiles(new FileOrder.Discard(catalog.owner(), some))));
    }

    private boolean isUp(String name) {
        NodeEntry node = world.nodes.get(name);
        return node != null && node.up();
    }
}
