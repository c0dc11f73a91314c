package org.dandori.policy;

import java.util.List;

/**
 * A wish to run a task somewhere. It holds no resources, may be placed before the task's dependencies are done, and
 * stands until it is granted, replaced or withdrawn. A task has one claim at most. The manager takes the first claim by
 * position that is ready and fits, then the first of its nodes with room.
 *
 * @param task the task's id
 * @param position smaller goes first within the job
 * @param behind tasks of the job that must have started first
 * @param gpuModel on a node that offers GPUs of exactly this model, the task waits for those; empty for any that suit it
 */
public record Claim(
        String task, Purpose purpose, Target target, double position, List<String> behind, String gpuModel) {
    public Claim {
        behind = List.copyOf(behind);
        if (!Double.isFinite(position)) {
            throw new IllegalArgumentException("the position of the claim for " + task + " must be a finite number");
        }
    }

    public Claim(String task, Purpose purpose, Target target, double position, List<String> behind) {
        this(task, purpose, target, position, behind, "");
    }

    public static Claim start(String task, Target target, double position) {
        return new Claim(task, Purpose.START, target, position, List.of());
    }

    /** A move goes ahead of the claims at positions from 0. */
    public static Claim move(String task, Target target) {
        return new Claim(task, Purpose.MOVE, target, -1, List.of());
    }

    public static Claim copy(String task, Target target, double position) {
        return new Claim(task, Purpose.COPY, target, position, List.of());
    }

    /** The same claim, to be granted only after these tasks have started. */
    public Claim behind(List<String> tasks) {
        return new Claim(task, purpose, target, position, tasks, gpuModel);
    }

    /** The same claim, for GPUs of this model where the node has them. */
    public Claim onGpuModel(String model) {
        return new Claim(task, purpose, target, position, behind, model);
    }

    public enum Purpose {
        /** Run a task that waits. */
        START,
        /** Take a running task to another node, as its {@code migrate} says. */
        MOVE,
        /** Race a second copy of a running {@code repeatable} task. */
        COPY
    }
}
