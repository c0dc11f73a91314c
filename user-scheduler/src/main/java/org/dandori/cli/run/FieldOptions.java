package org.dandori.cli.run;

import java.util.List;
import org.dandori.internal.format.table.TaskField;
import picocli.CommandLine.Model.OptionSpec;

/** Each task field as an option. */
final class FieldOptions {
    private static final int FIRST_IN_HELP = 101;

    private FieldOptions() {}

    private record Meaning(String label, String description) {}

    static OptionSpec of(TaskField field) {
        Meaning meaning = meaning(field);
        String dashed = dashed(field.key());
        OptionSpec.Builder option = dashed.equals(field.key())
                ? OptionSpec.builder("--" + dashed)
                : OptionSpec.builder("--" + dashed, "--" + field.key());
        option.order(FIRST_IN_HELP + List.of(TaskField.values()).indexOf(field)).description(meaning.description());
        if (field.shape() == TaskField.Shape.FLAG) {
            return option.type(boolean.class).build();
        }
        return option.paramLabel(meaning.label())
                .type(String[].class)
                .arity("1")
                .build();
    }

    private static String dashed(String key) {
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < key.length(); i++) {
            char c = key.charAt(i);
            name.append(Character.isUpperCase(c) ? "-" : "").append(Character.toLowerCase(c));
        }
        return name.toString();
    }

    private static Meaning meaning(TaskField field) {
        return switch (field) {
            case RUN, EACH -> throw new IllegalArgumentException(field.key() + " is typed after --");
            case ID -> new Meaning("ID", "Each task's id, such as {/.}. Default: its number.");
            case AFTER -> new Meaning("JOB", "Start only when this job is done.");
            case AFTER_ANY -> new Meaning("JOB", "Start when this job has ended, however it did.");
            case ORDER -> new Meaning("N", "Smaller goes first.");
            case WORK -> new Meaning("X", "Relative computation. Default: the size of the files swept over, else 1.");
            case SECONDS_ON -> new Meaning("NODE=S", "Run time on a node, overriding --work.");
            case KIND -> new Meaning("NAME", "Tasks of a kind share what is learned of their run times.");
            case CPUS -> new Meaning("N", "CPUs for each task. Default: 1.");
            case GPUS -> new Meaning("N", "GPUs for each task, or a share of one, such as 0.25.");
            case GPU_MEMORY -> new Meaning("SIZE", "The memory needed on each GPU, such as 20G.");
            case MEMORY -> new Meaning("SIZE", "Memory for each task, such as 2G.");
            case MEMORY_MAX ->
                new Meaning("SIZE", "Run a task that passes --memory again with twice as much, up to this.");
            case MEMORY_WEIGHT -> new Meaning("X", "Relative memory, where the amount is unknown.");
            case EXCLUSIVE -> new Meaning("", "Each task takes a whole node.");
            case REQUIRES ->
                new Meaning(
                        "KEY=VALUE",
                        "What the node must be: arch, os, group, node, labels, paths or gpu (a model, such as '*4090*'). A value may be a pattern, and !VALUE excludes.");
            case USES ->
                new Meaning("NAME[=N]", "Take one, or N, of a resource that the domain counts, such as a licence.");
            case ENV -> new Meaning("NAME[=VALUE]", "Set a variable, or pass on one of yours that looks secret.");
            case DIR -> new Meaning("FOLDER", "Where tasks run. Default: here.");
            case SHELL ->
                new Meaning("FILE", "The shell for a command given as one word. Default: /bin/sh, or bash if need be.");
            case SETUP -> new Meaning("TEXT", "Runs first in the same shell, such as 'conda activate x'.");
            case IMAGE ->
                new Meaning("IMAGE", "Run in this container: a reference such as python:3.12, or a .sif or .tar file.");
            case STRICT -> new Meaning("", "Fail when any command or any stage of a pipeline does.");
            case FOLDER -> new Meaning("WHICH", "shared: only in this folder; private: only in one of its own; any.");
            case TTY -> new Meaning("", "Give the command a terminal; 'dandori attach' returns to it.");
            case PORT -> new Meaning("N", "Forward this port of the command to your account here; implies --tty.");
            case TIMEOUT -> new Meaning("TIME", "Fail a task that runs longer, such as 90s or 2h.");
            case RETRIES -> new Meaning("N", "Further attempts after a failure.");
            case MIGRATE -> new Meaning("HOW", "How a task leaves its node: restart, checkpoint, snapshot or never.");
            case CHECKPOINT_EVERY -> new Meaning("TIME", "Save this often, so that a dead node loses little.");
            case REPEATABLE -> new Meaning("", "Two copies of a task may race.");
            case RANKS -> new Meaning("N", "Processes started together.");
            case INPUTS -> new Meaning("FILE", "A file that each task reads; repeat for more.");
            case OUTPUTS -> new Meaning("FILE", "A file that each task writes; repeat for more.");
        };
    }
}
