package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.files.FilePaths;
import org.dandori.internal.files.Made;
import org.dandori.internal.files.Temporaries;
import org.dandori.internal.protocol.FileEntry;
import org.dandori.internal.protocol.FileRequest;
import org.dandori.internal.protocol.State;

/** Answers what a job has made: its outputs, those not home yet, and what was left undeclared or deleted. */
final class FileListings {
    private final JobEntry job;
    private final Catalog catalog;
    private final NavigableMap<String, FileEntry> files;
    private final Temporaries temporaries;
    private final NavigableSet<Integer> away;

    FileListings(
            JobEntry job, NavigableMap<String, FileEntry> files, Temporaries temporaries, NavigableSet<Integer> away) {
        this.job = job;
        this.catalog = job.catalog;
        this.files = files;
        this.temporaries = temporaries;
        this.away = away;
    }

    FileRequest.Listing list(FileRequest.ListFiles request) {
        Set<TaskEntry> chosen = request.task().isEmpty() ? Set.of() : Set.copyOf(job.select(request.task()));
        boolean none = files.isEmpty()
                || (request.kind() == FileRequest.Kind.UNDECLARED
                        && files.subMap(FilePaths.LEFT, FilePaths.LEFT + Character.MAX_VALUE)
                                .isEmpty());
        Iterator<Integer> indexes = request.kind() == FileRequest.Kind.WAITING
                ? List.copyOf(away.tailSet(request.from())).iterator()
                : IntStream.range(Math.max(0, request.from()), none ? 0 : job.graph.size())
                        .iterator();
        List<FileRequest.Left> page = new ArrayList<>();
        int count = 0;
        while (indexes.hasNext() && count < FileRequest.BATCH) {
            TaskEntry task = job.graph.tasks.get(indexes.next());
            List<FileEntry> some = chosen.isEmpty() || chosen.contains(task) ? listed(task, request.kind()) : List.of();
            if (!some.isEmpty()) {
                page.add(new FileRequest.Left(task.spec.id(), some));
                count += some.size();
            }
        }
        boolean settled = job.state() == State.DONE
                && away.stream()
                        .allMatch(index ->
                                made(job.graph.tasks.get(index)).stream().noneMatch(catalog::waits));
        return new FileRequest.Listing(
                job.spec.folder(),
                job.spec.folderMark(),
                job.spec.host(),
                page,
                indexes.hasNext() ? indexes.next() : 0,
                settled);
    }

    private List<FileEntry> listed(TaskEntry task, FileRequest.Kind kind) {
        String left = FilePaths.LEFT + task.index;
        return switch (kind) {
            case UNDECLARED ->
                FilePaths.select(files, left).stream()
                        .map(file -> file.withPath(file.path().substring(left.length() + 1)))
                        .toList();
            case DELETED ->
                made(task).stream()
                        .filter(file -> file.holders().isEmpty() && temporaries.covers(file.path()))
                        .toList();
            case OUTPUTS ->
                made(task).stream()
                        .filter(file -> !file.holders().isEmpty()
                                && !FilePaths.isOwn(file.path())
                                && !temporaries.covers(file.path()))
                        .toList();
            case WAITING -> {
                List<FileEntry> made = made(task);
                if (task.state == State.DONE
                        && made.stream()
                                .allMatch(
                                        file -> file.isHome() || file.holders().isEmpty())) {
                    away.remove(task.index);
                }
                yield made.stream().filter(catalog::waits).toList();
            }
        };
    }

    /** Its record comes last, so that it never vouches for what is not there yet. */
    private List<FileEntry> made(TaskEntry task) {
        if (task.state != State.DONE || task.spec.outputs().isEmpty()) {
            return List.of();
        }
        return Stream.concat(
                        catalog.select(task.spec.outputs()).stream(),
                        Stream.ofNullable(files.get(Made.pathOf(task.spec))))
                .toList();
    }
}
