package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.State;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Pin;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.table.Task;

/** Keeps changes as the real store does, so that a core can be started again from them. */
final class MemoryStore {
    final Map<String, List<Task>> tables = new HashMap<>();
    final Map<String, Stored.JobRow> jobs = new TreeMap<>();
    private final Map<String, Change.AddJob> added = new HashMap<>();
    private final Map<String, Map<Integer, Stored.TaskRow>> tasks = new HashMap<>();
    private final Map<String, Map<String, FileEntry>> files = new HashMap<>();
    private final Map<String, Stored.UserRow> users = new TreeMap<>();
    private final Map<String, Stored.NodeRow> nodes = new TreeMap<>();
    private final Map<String, Stored.UsageRow> usage = new TreeMap<>();
    final Set<Pin> pins = new LinkedHashSet<>();
    private Stored.DomainRow domain;
    Stored.SuccessionRow succession = Stored.SuccessionRow.NONE;

    /** Those that bear on reports of use, for a real store to take. */
    final List<Change> useChanges = new ArrayList<>();

    void commit(List<Change> changes) {
        for (Change change : changes) {
            if (change instanceof Change.PutUsage
                    || change instanceof Change.AddUse
                    || change instanceof Change.RenameUser) {
                useChanges.add(change);
            }
            if (change instanceof Change.PutTask put) {
                tasks.get(put.job()).put(put.task().index(), put.task());
            } else if (change instanceof Change.PutJob put) {
                jobs.put(put.job().summary().id(), put.job());
            } else if (change instanceof Change.AddJob add) {
                added.put(add.job(), add);
                tasks.put(add.job(), new TreeMap<>());
                files.put(add.job(), new TreeMap<>());
            } else if (change instanceof Change.PutSpec put) {
                added.put(
                        put.job(),
                        new Change.AddJob(put.job(), added.get(put.job()).key(), put.spec()));
            } else if (change instanceof Change.AppendTasks append) {
                tables.merge(
                        append.key(),
                        append.tasks(),
                        (old, more) ->
                                Stream.concat(old.stream(), more.stream()).toList());
            } else if (change instanceof Change.PutDomain put) {
                domain = put.domain();
            } else if (change instanceof Change.PutSuccession put) {
                succession = put.succession();
            } else if (change instanceof Change.PutUser put) {
                users.put(put.user().profile().name(), put.user());
            } else if (change instanceof Change.RenameUser rename) {
                usage.values().removeIf(row -> row.user().equals(rename.name()));
            } else if (change instanceof Change.PutNode put) {
                nodes.put(put.node().name(), put.node());
            } else if (change instanceof Change.DeleteNode delete) {
                nodes.remove(delete.name());
            } else if (change instanceof Change.PutUsage put) {
                usage.put(put.usage().user() + " " + put.usage().hour(), put.usage());
            } else if (change instanceof Change.PutFile put) {
                files.get(put.job()).put(put.file().path(), put.file());
            } else if (change instanceof Change.DeleteFile delete) {
                files.get(delete.job()).remove(delete.path());
            } else if (change instanceof Change.PutPin put) {
                pins.add(put.pin());
            } else if (change instanceof Change.DeletePin delete) {
                pins.remove(delete.pin());
            } else if (change instanceof Change.DeleteJob delete) {
                jobs.remove(delete.job());
            }
        }
    }

    StoredDomain read() {
        return new StoredDomain(
                domain,
                List.copyOf(users.values()),
                List.copyOf(nodes.values()),
                List.copyOf(usage.values()),
                jobs.values().stream().filter(Stored.JobRow::isArchived).toList(),
                jobs.keySet().stream()
                        .filter(id -> !jobs.get(id).isArchived())
                        .map(this::whole)
                        .toList(),
                List.copyOf(pins),
                succession);
    }

    StoredDomain.WholeJob whole(String job) {
        return new StoredDomain.WholeJob(
                jobs.get(job),
                added.get(job).spec(),
                JobGraph.of(table(job)),
                List.copyOf(tasks.get(job).values()),
                List.copyOf(files.get(job).values()));
    }

    List<Task> table(String job) {
        return tables.get(added.get(job).key());
    }

    Collection<FileEntry> files(String job) {
        return files.get(job).values();
    }

    int indexOf(String job, String task) {
        return table(job).stream().map(Task::id).toList().indexOf(task);
    }

    boolean isDone(String job, String task) {
        Stored.TaskRow row = row(job, indexOf(job, task));
        return row != null && row.state() == State.DONE;
    }

    /** Null if the task has no row. */
    Stored.TaskRow row(String job, int index) {
        return tasks.get(job).get(index);
    }
}
