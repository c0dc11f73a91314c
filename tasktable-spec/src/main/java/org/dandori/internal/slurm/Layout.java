package org.dandori.internal.slurm;

import java.util.List;
import java.util.stream.IntStream;

/**
 * How many processes a job is meant for. Slurm calls them tasks.
 *
 * @param tasks 0 for as many as its CPUs hold
 * @param tasksPerNode the most; 0 for no limit
 */
public record Layout(int tasks, int cpusPerTask, int tasksPerNode) {
    /** How many tasks each node has, given its CPUs. */
    public List<Integer> tasksOn(List<Integer> cpus) {
        List<Integer> room = cpus.stream()
                .map(count -> Math.max(1, count / Math.max(1, cpusPerTask)))
                .map(count -> tasksPerNode > 0 ? Math.min(count, tasksPerNode) : count)
                .toList();
        return tasks == 0 ? room : deal(tasks, room);
    }

    /** One to each node in turn while it has room, and on in turn once none has. */
    public static List<Integer> deal(int tasks, List<Integer> room) {
        int[] dealt = new int[room.size()];
        long withRoom = room.stream().mapToLong(Integer::longValue).sum();
        for (int given = 0, node = 0; given < tasks; node = (node + 1) % dealt.length) {
            if (given >= withRoom || dealt[node] < room.get(node)) {
                dealt[node]++;
                given++;
            }
        }
        return IntStream.of(dealt).boxed().toList();
    }
}
