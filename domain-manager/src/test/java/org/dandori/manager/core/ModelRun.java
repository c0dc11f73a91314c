package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.dandori.internal.folder.outputs.OutputRecord;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.StateUpload;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Effect;
import org.dandori.table.Task;

/** The part of a model run that has to do with files: its inputs, its child if it has one, and its outputs. */
final class ModelRun implements ModelCalls.Party {
    private final ModelFiles files;
    private final ModelAgent agent;
    private final ModelAgent.Tree process;
    private final ModelCache node;
    private final ToAgent.Start start;
    private final Task task;
    private final String output;
    private final Optional<ModelWorkflow.Step> step;
    private final boolean inPlace;
    private OutputRecord recipe;
    private String value;

    ModelRun(ModelFiles files, ModelAgent agent, ModelAgent.Tree process) {
        this.files = files;
        this.agent = agent;
        this.process = process;
        node = files.nodes.get(agent.name);
        start = process.start;
        task = start.task();
        output = task.outputs().get(0);
        step = files.workflowOf(start.job()).makerOf(output);
        inPlace = node.shares && !task.repeatable();
    }

    @Override
    public boolean isAlive() {
        return process.equals(agent.processes.get(start.run()));
    }

    @Override
    public boolean reachesManager() {
        return agent.isConnected();
    }

    void prepare() {
        ModelStaging staging = new ModelStaging(files, node, start);
        files.calls.visit(this, staging::resolve, () -> unlessStopping(() -> stage(staging)));
    }

    private void unlessStopping(Runnable action) {
        if (!process.stopping) {
            action.run();
        }
    }

    private void stage(ModelStaging staging) {
        List<List<FileEntry>> inputs = task.inputs().stream().map(staging::view).toList();
        if (inputs.stream().anyMatch(List::isEmpty)) {
            end(Ending.of(node.shares ? Ending.Kind.FAILED : Ending.Kind.UNFIT, "an input is missing", 0), List.of());
            return;
        }
        recipe = OutputRecord.from(task, inputs.stream().flatMap(List::stream).toList());
        Optional<List<FileEntry>> upToDate = staging.upToDate(recipe);
        if (upToDate.isPresent()) {
            files.invariants.reused(start, upToDate.get());
            end(Ending.of(Ending.Kind.REUSED, "", 0), List.of());
            return;
        }
        List<FileEntry> lost = staging.fetch();
        if (!lost.isEmpty()) {
            end(Ending.of(Ending.Kind.INPUT_LOST, "an input is lost", 0), lost);
            return;
        }
        value = ModelWorkflow.compute(
                task,
                inputs.stream()
                        .map(input -> files.invariants.read(start, input))
                        .toList());
        List<FileEntry> placed = inPlace ? staging.bringHome() : List.of();
        if (inPlace) {
            files.folder.setAside(output, start.run());
        }
        files.calls.visit(
                this,
                () -> placed(placed),
                () -> unlessStopping(
                        step.filter(ModelWorkflow.Step::spawns).isPresent()
                                ? this::spawn
                                : () -> agent.proceed(process)));
    }

    private void placed(List<FileEntry> placed) {
        if (files.context(node.name, start.job(), List.of()).isPresent()) {
            files.simulation.tell(new Event.FilesCopied(start.job(), FileEntry.HOME, placed));
        }
    }

    private void spawn() {
        Task child = ModelWorkflow.childOf(task, value);
        FileEntry handed = files.folder.file(child.inputs().get(0), value);
        if (inPlace) {
            files.folder.write(handed);
        }
        JobRequest.Spawn spawn = new JobRequest.Spawn(
                start.job(),
                value,
                "run " + start.run(),
                List.of(child),
                List.of(handed.withHolders(inPlace ? List.of(FileEntry.HOME, node.name) : List.of(FileEntry.MANAGER))),
                inPlace
                        ? child.outputs().stream()
                                .filter(path -> !files.folder.exists(path))
                                .toList()
                        : List.of());
        upload(
                FileRequest.FOR_JOB,
                inPlace ? List.of() : List.of(handed),
                () -> ask(spawn, spawned -> await(child, spawned.tasks())));
    }

    private void await(Task child, List<String> ids) {
        ask(new JobRequest.Await(start.job(), ids, 45), outcome -> {
            if (!outcome.finished()) {
                await(child, ids);
            } else if (outcome.unsuccessful() > 0) {
                end(Ending.exited(1, 1), List.of());
            } else {
                ask(
                        new JobRequest.ListChildOutputs(start.job(), ids, 0),
                        made -> take(
                                child,
                                made.tasks().stream()
                                        .flatMap(left -> left.files().stream())
                                        .toList()));
            }
        });
    }

    private void take(Task child, List<FileEntry> made) {
        List<FileEntry> wanted =
                made.stream().filter(file -> !inPlace || !file.isHome()).toList();
        if (wanted.stream()
                .anyMatch(file ->
                        !files.atManager.contains(file.digest()) && !(file.isHome() && files.folder.holds(file)))) {
            end(Ending.exited(1, 1), List.of());
            return;
        }
        if (inPlace) {
            wanted.forEach(files.folder::write);
        }
        Optional<ModelFolder.Content> part = files.folder.contentOf(
                inPlace ? files.folder.list(child.outputs().get(0)) : made);
        if (part.isEmpty()) {
            end(Ending.exited(1, 1), List.of());
            return;
        }
        files.invariants.collected(start, part.get().value(), ModelWorkflow.compute(child, List.of(value)));
        value = part.get().value();
        recipe = recipe.withChildren(List.of(child));
        ask(new FileRequest.Delivered(start.job(), inPlace ? wanted : List.of()), done -> agent.proceed(process));
    }

    @SuppressWarnings("unchecked")
    private <R> void ask(Request<R> request, Consumer<R> then) {
        Caller caller = new Caller.OfTask(node.name, start.job(), start.run());
        files.calls.ask(
                this,
                () -> files.simulation.ask(caller, request),
                answer -> unlessStopping(() -> {
                    if (answer instanceof Effect.Reply reply) {
                        then.accept((R) reply.value());
                    } else {
                        end(Ending.exited(1, 1), List.of());
                    }
                }));
    }

    /** The process has ended. */
    void conclude(Ending ending) {
        if (ending.kind() == Ending.Kind.SAVED) {
            FileEntry state = files.folder.file("state", "of run " + start.run());
            upload(new StateUpload(task.id(), state.digest()).asHold(), List.of(state), () -> {
                files.folder.putBack(output, start.run());
                agent.end(process, ending, new SavedState(state.digest() + ":1", 1, false, 1), List.of());
            });
        } else if (ending.kind() != Ending.Kind.DONE) {
            end(ending, List.of());
        } else if (inPlace && !files.folder.isOpenFor(output, start.run())) {
            end(Ending.exited(1, ending.seconds()), List.of());
        } else {
            publish(ending);
        }
    }

    private void publish(Ending ending) {
        List<FileEntry> outputs = step.filter(ModelWorkflow.Step::folder).isPresent()
                ? files.folder.tree(output, value, start.run())
                : List.of(files.folder.file(output, value));
        OutputRecord made = recipe.withOutputs(outputs);
        FileEntry record = files.folder.record(task, made);
        List<FileEntry> report = new ArrayList<>(made.expectation(task).stream().toList());
        if (inPlace) {
            outputs.forEach(files.folder::write);
            files.folder.write(record);
            outputs.forEach(file -> report.add(file.withHolders(List.of(FileEntry.HOME, node.name))));
            end(ending, report);
            return;
        }
        boolean temporary = step.filter(ModelWorkflow.Step::temporary).isPresent();
        List<FileEntry> lasting = Stream.concat(temporary ? Stream.of() : outputs.stream(), Stream.of(record))
                .toList();
        upload(
                FileRequest.FOR_JOB,
                lasting,
                () -> unlessStopping(() -> {
                    for (FileEntry file : temporary ? outputs : List.<FileEntry>of()) {
                        if (!file.isFolder()) {
                            node.digests.add(file.digest());
                            node.keep(start.job(), file);
                        }
                        report.add(file.alsoAt(node.name));
                    }
                    lasting.forEach(file -> report.add(file.alsoAt(node.name).alsoAt(FileEntry.MANAGER)));
                    end(ending, report);
                }));
    }

    private void upload(String hold, List<FileEntry> sent, Runnable then) {
        List<String> digests = sent.stream()
                .filter(file -> !file.isFolder())
                .map(FileEntry::digest)
                .toList();
        files.calls.visit(
                this,
                () -> files.simulation.tell(
                        new Event.FilesExpected(start.job(), node.name, StateUpload.in(hold), digests)),
                () -> {
                    files.atManager.addAll(digests);
                    // What a run has sent must last until the manager hears of its end, whatever comes between.
                    files.simulation.after(files.simulation.random.nextDouble(0.3), () -> {
                        if (isAlive()) {
                            then.run();
                        }
                    });
                });
    }

    private void end(Ending ending, List<FileEntry> report) {
        files.folder.putBack(output, start.run());
        agent.end(process, ending, null, report);
    }
}
