package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.TaskEntry;

/** Answers what a job has made: its outputs, those not home yet, and what was left undeclared or deleted. */
public record FileListings(FileConflicts conflicts, JobEntry job, FileCatalog catalog) {

    public FileRequest.Listing list(FileRequest.ListFiles request) {
        Set<TaskEntry> chosen = request.task().isEmpty() ? Set.of() : Set.copyOf(job.select(request.task()));
        boolean none = catalog.isEmpty()
                || (request.kind() == FileRequest.Kind.UNDECLARED
                        && catalog.files
                                .subMap(FilePaths.LEFT, FilePaths.LEFT + Character.MAX_VALUE)
                                .isEmpty());
        Iterator<Integer> indexes = request.kind() == FileRequest.Kind.WAITING
                ? catalog.away.tailSet(request.from()).stream()
                        .filter(index -> !catalog.onlyTemporariesAway.get(index))
                        .toList()
                        .iterator()
                : IntStream.range(Math.max(0, request.from()), none ? 0 : job.graph.size())
                        .iterator();
        List<FileRequest.Left> page = new ArrayList<>();
        int count = 0;
        while (indexes.hasNext() && count < FileRequest.BATCH) {
            TaskEntry task = job.graph.tasks.get(indexes.next());
            List<FileEntry> some = chosen.isEmpty() || chosen.contains(task) ? listed(task, request.kind()) : List.of();
            if (!some.isEmpty() && request.any()) {
                page.add(new FileRequest.Left(task.spec().id(), some.subList(0, 1)));
                break;
            }
            if (!some.isEmpty()) {
                page.add(new FileRequest.Left(
                        task.id(), some, request.kind() == FileRequest.Kind.WAITING ? replacing(task) : List.of()));
                count += some.size();
            }
        }
        boolean settled = job.state() == State.DONE && !catalog.hasUndelivered();
        int umask = ProcessSettings.in(job.spec.env()).umask();
        return new FileRequest.Listing(
                job.spec.folder(),
                job.spec.folderMark(),
                job.spec.host(),
                page,
                indexes.hasNext() ? indexes.next() : 0,
                settled,
                List.copyOf(catalog.remarks),
                umask == ProcessSettings.NO_UMASK ? null : umask);
    }

    private List<FileRequest.Whole> replacing(TaskEntry task) {
        List<String> outputs = task.like().outputs();
        String recordKey = OutputRecord.keyOf(outputs);
        return outputs.stream()
                .filter(output -> catalog.replacesEarlier(task, output) && !isBeingRewritten(task, output))
                .map(output -> new FileRequest.Whole(
                        output,
                        recordKey,
                        task.like().inputs().contains(output),
                        catalog.valueOf(task, output).stream()
                                .filter(file -> !file.isForeign())
                                .toList()))
                .toList();
    }

    private List<FileEntry> listed(TaskEntry task, FileRequest.Kind kind) {
        String left = FilePaths.LEFT + task.index;
        return switch (kind) {
            case UNDECLARED ->
                FilePaths.select(catalog.files, left).stream()
                        .map(file -> file.withPath(file.path().substring(left.length() + 1)))
                        .toList();
            case DELETED ->
                catalog.madeBy(task).stream()
                        .filter(file -> !conflicts.isUsedByAnother(job, file.path()))
                        .filter(file -> file.holders().isEmpty() && catalog.temporary.covers(file.path()))
                        .toList();
            case OUTPUTS ->
                catalog.madeBy(task).stream()
                        .filter(file -> !file.holders().isEmpty()
                                && !FilePaths.isOwn(file.path())
                                && !catalog.temporary.covers(file.path()))
                        .toList();
            case WAITING -> {
                List<FileEntry> made = catalog.madeBy(task);
                if (task.state() == State.DONE
                        && made.stream()
                                .allMatch(
                                        file -> file.isHome() || file.holders().isEmpty())) {
                    catalog.away.remove(task.index);
                } else if (task.state() == State.DONE && made.stream().noneMatch(catalog::waits)) {
                    catalog.onlyTemporariesAway.set(task.index);
                }
                List<String> busy = task.spec().outputs().stream()
                        .filter(output -> isBeingRewritten(task, output))
                        .toList();
                yield made.stream()
                        .filter(catalog::waits)
                        .filter(file -> busy.isEmpty()
                                || !(FilePaths.isOwn(file.path()) || FilePaths.anyCovers(busy, file.path())))
                        .toList();
            }
        };
    }

    /** A later task may be at the output in the job's folder, where a delivery would undo its work. */
    private boolean isBeingRewritten(TaskEntry task, String output) {
        return catalog.valueOf(task, output).stream()
                .flatMap(file -> catalog.makersOf(file.path()))
                .anyMatch(maker -> maker.state() != State.DONE && !maker.live().isEmpty());
    }
}
