package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.paths.FilePaths;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;

/**
 * A table and its source files. Each step's output has a value, which is a digest of its command and of the values that it
 * read. What a plain run from scratch would give is therefore known.
 *
 * @param sources values by path
 */
record ModelWorkflow(List<Step> steps, Map<String, String> sources) {
    /**
     * @param folder its output is a folder, whose files have other names at every attempt
     * @param spawns it adds a child and waits for it
     */
    record Step(Task task, boolean folder, boolean temporary, boolean spawns) {
        String output() {
            return task.outputs().get(0);
        }
    }

    static ModelWorkflow random(SplittableRandom random) {
        List<Step> steps = new ArrayList<>();
        for (int index = 0, count = 3 + random.nextInt(4); index < count; index++) {
            List<String> after = IntStream.range(0, index)
                    .filter(earlier -> random.nextInt(5) < 2)
                    .mapToObj(Integer::toString)
                    .toList();
            List<String> inputs =
                    new ArrayList<>(after.stream().map(id -> "out" + id).toList());
            if (inputs.isEmpty() || random.nextInt(3) == 0) {
                inputs.add("source" + random.nextInt(2));
            }
            boolean spawns = random.nextInt(6) == 0;
            Migrate migrate = List.of(
                            Migrate.RESTART, Migrate.RESTART, Migrate.RESTART, Migrate.CHECKPOINT, Migrate.NEVER)
                    .get(random.nextInt(5));
            Task task = Task.builder(Integer.toString(index), new Command.Argv(List.of("step" + index)))
                    .after(after)
                    .inputs(inputs)
                    .outputs(List.of("out" + index))
                    .work(0.2 + random.nextDouble(5))
                    .retries(random.nextInt(3))
                    .migrate(migrate)
                    .repeatable(!spawns && migrate == Migrate.RESTART && random.nextInt(3) == 0)
                    .build();
            steps.add(new Step(task, random.nextInt(3) == 0, random.nextInt(3) == 0, spawns));
        }
        return new ModelWorkflow(steps, Map.of("source0", "first", "source1", "second"));
    }

    ModelWorkflow withSource(String path, String value) {
        Map<String, String> edited = new HashMap<>(sources);
        edited.put(path, value);
        return new ModelWorkflow(steps, edited);
    }

    ModelWorkflow withCommand(int index, String word) {
        List<Step> edited = new ArrayList<>(steps);
        Step step = steps.get(index);
        Task task = step.task().toBuilder()
                .run(new Command.Argv(List.of("step" + index, word)))
                .build();
        edited.set(index, new Step(task, step.folder(), step.temporary(), step.spawns()));
        return new ModelWorkflow(edited, sources);
    }

    /** As {@code --only} cuts a table down, which also keeps its temporary files. */
    ModelWorkflow first(int count) {
        return new ModelWorkflow(
                steps.stream()
                        .limit(count)
                        .map(step -> new Step(step.task(), step.folder(), false, step.spawns()))
                        .toList(),
                sources);
    }

    List<Task> tasks() {
        return steps.stream().map(Step::task).toList();
    }

    Optional<Step> makerOf(String path) {
        return steps.stream()
                .filter(step -> FilePaths.covers(step.output(), path))
                .findFirst();
    }

    boolean isTemporary(String path) {
        return makerOf(path).filter(Step::temporary).isPresent();
    }

    /** The value of a source or an output after a plain run. */
    String expected(String path) {
        return makerOf(path)
                .map(step -> {
                    String own = compute(
                            step.task(),
                            step.task().inputs().stream().map(this::expected).toList());
                    return step.spawns() ? compute(childOf(step.task(), own), List.of(own)) : own;
                })
                .orElse(sources.get(path));
    }

    static String compute(Task task, List<String> inputs) {
        return Digests.of(task.run() + " " + inputs).substring(0, 12);
    }

    /** A parent hands its own value to this child in a file, and outputs the child's. */
    static Task childOf(Task parent, String value) {
        return Task.builder("child", new Command.Argv(List.of("child" + parent.id())))
                .inputs(List.of("handed-" + value))
                .outputs(List.of("part" + parent.id()))
                .work(1)
                .retries(1)
                .build();
    }
}
