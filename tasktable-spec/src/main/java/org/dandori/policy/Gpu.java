package org.dandori.policy;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.dandori.internal.paths.Globs;
import org.dandori.table.GpuNeeds;
import org.dandori.table.Task;

/**
 * One of a node's GPUs.
 *
 * @param vendor {@code nvidia} or {@code amd}; empty where unknown, like {@code model}
 * @param memory bytes that tasks can have; 0 where unknown
 * @param slice whether it is a MIG slice, of which a process can use only one
 * @param speed for tasks of which nothing has been learned; 0 for that of the node's CPUs
 * @param open false while it is not given out, as when the machine's owner is using it
 * @param freeShare the part that no task holds, from 0 to 1
 * @param freeMemory bytes that no task counts on
 */
public record Gpu(
        String vendor,
        String model,
        long memory,
        boolean slice,
        double speed,
        boolean open,
        double freeShare,
        long freeMemory) {
    private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{N}]+");

    /** An open device that no task holds. */
    public static Gpu idle(String model, long memory, double speed) {
        return new Gpu("", model, memory, false, speed, true, 1, memory);
    }

    /** Whether it is of the model and size that the task asks for. */
    public boolean suits(Task task) {
        GpuNeeds needs = task.gpuNeeds();
        return memory >= needs.memory()
                && (!slice || task.gpus() == 1)
                && (needs.models().isEmpty() || isOneOf(needs.models()));
    }

    /** How many of the task's processes could start on it now. */
    public int roomFor(Task task) {
        if (!open || !suits(task)) {
            return 0;
        }
        long byShare = (long) (freeShare / task.gpuNeeds().countedShare());
        long each = memoryFor(task);
        return (int) Math.max(0, each == 0 ? byShare : Math.min(byShare, freeMemory / each));
    }

    /** The memory that the task is counted as taking: what it asks for, or else as large a part as its share. */
    public long memoryFor(Task task) {
        GpuNeeds needs = task.gpuNeeds();
        return needs.memory() > 0 ? needs.memory() : (long) (needs.countedShare() * memory);
    }

    /** The device once a process of the task is on it. */
    public Gpu less(Task task) {
        return withFree(freeShare - task.gpuNeeds().countedShare(), freeMemory - memoryFor(task));
    }

    public Gpu emptied() {
        return withFree(1, memory);
    }

    public Gpu withFree(double share, long bytes) {
        return new Gpu(vendor, model, memory, slice, speed, open, Math.max(0, share), Math.max(0, bytes));
    }

    public Gpu withOpen(boolean value) {
        return new Gpu(vendor, model, memory, slice, speed, value, freeShare, freeMemory);
    }

    /** Whether it is open, and no task holds any of it. */
    public boolean isFree() {
        return open && freeShare >= 1;
    }

    private boolean isOneOf(List<String> patterns) {
        List<String> wanted =
                patterns.stream().filter(pattern -> !pattern.startsWith("!")).toList();
        // Of a device that nobody has described, it is not known what it is not.
        return !model.isEmpty()
                && (wanted.isEmpty() || wanted.stream().anyMatch(this::matches))
                && patterns.stream().noneMatch(pattern -> pattern.startsWith("!") && matches(pattern.substring(1)));
    }

    /** A plain name must be whole words of the model, so that A10 is not taken for A100. */
    private boolean matches(String typed) {
        String pattern = typed.strip().toLowerCase(Locale.ROOT);
        String name = model.toLowerCase(Locale.ROOT);
        return pattern.equals(vendor)
                || (Globs.isGlob(pattern) && Globs.matches(pattern, name))
                || (!Globs.isGlob(pattern) && words(name).contains(words(pattern)))
                || pattern.equals(name);
    }

    private static String words(String text) {
        return " " + SEPARATORS.matcher(text).replaceAll(" ").strip() + " ";
    }
}
