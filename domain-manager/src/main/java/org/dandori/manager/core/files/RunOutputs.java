package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.json.Ability;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.claims.Schedulers;
import org.dandori.manager.core.lifecycle.TaskEvent;
import org.dandori.manager.core.lifecycle.Tasks;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.table.Migrate;

/** Takes what a run reports of its files into its job's catalogue, and has lost files made again. */
record RunOutputs(Tasks tasks, Schedulers schedulers, FileConflicts conflicts, JobEntry job, FileCatalog catalog) {
    /** Takes in the files that a run reports, and returns the ending that counts in their light. */
    Ending review(LiveRun run, FromAgent.Exited exit) {
        TaskEntry task = run.attempt.task;
        Ending ending = exit.ending();
        if (task.state().ended()
                || (exit.outputs().isEmpty() && task.like().outputs().isEmpty())) {
            return ending;
        }
        if (ending.kind() == Ending.Kind.INPUT_LOST) {
            return exit.outputs().stream().map(this::recover).toList().stream()
                    .filter(obstacle -> !obstacle.isEmpty())
                    .findFirst()
                    .map(obstacle -> ending.as(Ending.Kind.FAILED, obstacle))
                    .orElse(ending);
        }
        if (ending.kind() != Ending.Kind.REUSED && (ending.seconds() > 0 || ending.kind() == Ending.Kind.DONE)) {
            catalog.drop(OutputRecord.expectationOf(task.spec()));
        }
        if (ending.kind() == Ending.Kind.REUSED) {
            FileEntry expected = catalog.get(OutputRecord.expectationOf(task.spec()));
            task.made = expected == null ? null : expected.made();
        }
        recordLeft(task, exit);
        List<String> declared = task.like().outputs().stream()
                .map(path -> FilePaths.normalize(job.spec.folder(), path))
                .toList();
        List<FileEntry> made = exit.outputs().stream()
                .filter(file -> job.spec.origin() == null || FilePaths.isSafe(file.path()))
                .filter(file -> FilePaths.isOwn(file.path())
                        ? isRecordOf(task, file)
                        : FilePaths.anyCovers(declared, file.path()))
                .toList();
        if (ending.kind() != Ending.Kind.DONE) {
            catalog.record(made.stream()
                    .filter(file -> catalog.kept.covers(file.path()))
                    .toList());
            return ending;
        }
        accept(
                run,
                declared,
                made.stream()
                        .filter(file -> task.like().ranks() == 1 || prevails(run, file))
                        .toList());
        if (!ending.remark().isEmpty()) {
            catalog.remark("task " + task.quoted() + ": " + ending.remark());
        }
        // Setting outputs aside came with the means to exempt one from it.
        if (made.stream().anyMatch(FileEntry::isHome) && !run.node.inventory().can(Ability.KEEP)) {
            catalog.remark("the agent on " + run.node.name
                    + " is too old to tell a new output from one that was there before; upgrade that node");
        }
        if (task.like().ranks() == 1 || !run.attempt.runs.isEmpty() || job.spec.origin() == null) {
            return ending;
        }
        // Any rank may write an output, so only the last to end can tell that none did.
        List<String> missing = declared.stream()
                .filter(path -> FilePaths.isSafe(path)
                        && FilePaths.select(catalog.files, path).isEmpty())
                .toList();
        return missing.isEmpty()
                ? ending
                : ending.as(Ending.Kind.FAILED, "no rank made the declared output " + FilePaths.some(missing));
    }

    private static boolean isRecordOf(TaskEntry task, FileEntry file) {
        return OutputRecord.placesOf(task.spec()).contains(file.path())
                || file.path().equals(OutputRecord.expectationOf(task.spec()));
    }

    /** An output is one attempt's: nothing that an earlier one made stays in it. */
    private void accept(LiveRun run, List<String> declared, List<FileEntry> made) {
        TaskEntry task = run.attempt.task;
        List<FileEntry> earlier = new ArrayList<>();
        if (!run.attempt.hasEndedRank()) {
            // A run in the job's folder has seen the files there that are not its own, and reports them too.
            boolean inPlace = made.stream().anyMatch(FileEntry::isHome);
            declared.stream()
                    .filter(output -> catalog.replacesEarlier(task, output))
                    .flatMap(output -> catalog.valueOf(task, output).stream())
                    .filter(file -> inPlace || !file.isForeign())
                    .forEach(earlier::add);
            catalog.recordsOf(task).forEach(earlier::add);
        }
        catalog.replace(earlier, made);
        catalog.onlyTemporariesAway.clear(task.index);
        if (made.stream().anyMatch(file -> !file.isHome() && !file.holders().isEmpty())) {
            catalog.away.add(task.index);
        }
        catalog.prefetcher.made(task, made);
    }

    /** Of several ranks' versions of an output, the lowest rank's counts. In a shared folder there is only one. */
    private boolean prevails(LiveRun run, FileEntry file) {
        FileEntry known = catalog.get(file.path());
        int lowest = catalog.outputRanks
                .computeIfAbsent(run.attempt, unused -> new HashMap<>())
                .merge(file.path(), run.rank, Math::min);
        return lowest == run.rank || (file.isHome() && known != null && known.isHome());
    }

    private void recordLeft(TaskEntry task, FromAgent.Exited exit) {
        String own = FilePaths.LEFT + task.index;
        if (task.like().ranks() == 1 && task.attemptCount() > 1 && exit.ending().seconds() > 0) {
            FilePaths.select(catalog.files, own).forEach(earlier -> catalog.drop(earlier.path()));
        }
        catalog.record(exit.outputs().stream()
                .filter(file -> file.path().startsWith(FilePaths.LEFT) && FilePaths.isSafe(file.path()))
                .map(file -> file.withPath(own + "/" + file.path().substring(FilePaths.LEFT.length())))
                .toList());
    }

    /** Sees to it that a lost file exists again; returns why that cannot be, if it cannot. */
    private String recover(FileEntry lost) {
        FileEntry known = catalog.get(lost.path());
        if (known == null
                || !known.digest().equals(lost.digest())
                || !lost.holders().containsAll(known.holders())) {
            return "";
        }
        List<Integer> makers = catalog.writersOf(known.path());
        if (!known.digest().isEmpty() && (known.isHome() || makers.isEmpty())) {
            // It may have been edited where it lies, so it is read again before it is given up.
            catalog.record(List.of(known.withDigest("")));
            return "";
        }
        if (makers.isEmpty() && known.holders().contains(FileEntry.MANAGER)) {
            return "the input " + Printable.quote(known.path())
                    + " is no longer at the manager, and no node that is up has it"
                    + (known.isHome()
                            ? "; the job's owner can send it again, with `dandori retry " + job.id + "` on "
                                    + Printable.line(job.spec.host())
                            : "");
        }
        if (makers.size() > 1
                && makers.stream()
                        .anyMatch(index ->
                                job.graph.tasks.get(index).like().inputs().contains(known.path()))) {
            return "the input " + Printable.quote(known.path()) + " was lost, and several tasks had updated it in turn";
        }
        for (int index : makers) {
            TaskEntry maker = job.graph.tasks.get(index);
            if (maker.state() == State.DONE) {
                if (maker.spec().migrate() == Migrate.NEVER && !maker.reused()) {
                    return "the input " + Printable.quote(known.path()) + " was lost, and with migrate: never "
                            + maker.quoted() + " is not run twice";
                }
                catalog.drop(OutputRecord.expectationOf(maker.spec()));
                catalog.record(List.of(known.withHolders(List.of())));
                tasks.apply(maker, new TaskEvent.Reopen("its output " + Printable.quote(known.path()) + " was lost"));
                schedulers.hurry(job);
                conflicts.needsMore(job);
            }
        }
        return "";
    }
}
