package org.dandori.agent.machine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.agent.process.Proc;

/**
 * Adds up the CPU time of all of Dandori on a Linux machine: other agents and their tasks, a manager, commands. None of
 * that is the machine's owner at work. It reads every process's status, so it is for use only when there is load to
 * explain.
 */
public final class DandoriCpuTime {
    private static final int DEEPEST = 256;

    /** By the pid of a process that has started a command of ours: its reaped children's time when first seen. */
    private final Map<Integer, Double> starters = new HashMap<>();

    private Map<Integer, Identified> programs = Map.of();

    private record Identified(long started, boolean dandori) {}

    /** A running total; only the difference between two calls means anything. */
    public double cpuSeconds() {
        Map<Integer, Proc.Status> all = new HashMap<>();
        Map<Integer, Identified> identified = new HashMap<>();
        for (int pid : Proc.numbered("/proc")) {
            Proc.Status status = Proc.status(pid);
            if (status != null) {
                all.put(pid, status);
                Identified before = programs.get(pid);
                // A young process may be the launcher script, about to become Java.
                boolean sure = before != null
                        && before.started() == status.started()
                        && (before.dandori() || status.cpuSeconds() > 2);
                identified.put(pid, sure ? before : new Identified(status.started(), isDandori(status)));
            }
        }
        programs = identified;
        double total = 0;
        for (Proc.Status status : all.values()) {
            if (belongs(status, all)) {
                total += status.cpuSeconds();
                Proc.Status parent = all.get(status.parent());
                if (parent != null && !belongs(parent, all)) {
                    starters.putIfAbsent(parent.pid(), parent.reapedSeconds());
                }
            }
        }
        starters.keySet().retainAll(all.keySet());
        for (Proc.Status status : all.values()) {
            // The time of a command that has ended lives on in its parent.
            total += status.reapedSeconds() - starters.getOrDefault(status.pid(), status.reapedSeconds());
        }
        return total;
    }

    private static boolean isDandori(Proc.Status status) {
        return status.cpuSeconds() > 0 && status.residentPages() > 0 && isDandori(status.pid());
    }

    /** Whether a process is this one, or another agent, manager or command. */
    public static boolean isDandori(int pid) {
        return pid == ProcessHandle.current().pid() || !commandLine(pid).isEmpty();
    }

    /** The words of every Dandori process that this account can see. */
    public static List<List<String>> commandLines() {
        return Proc.numbered("/proc").stream()
                .map(DandoriCpuTime::commandLine)
                .filter(words -> !words.isEmpty())
                .toList();
    }

    /** Empty for any other program. */
    private static List<String> commandLine(int pid) {
        String line =
                Proc.read("/proc/" + pid + "/comm").equals("java\n") ? Proc.read("/proc/" + pid + "/cmdline") : "";
        return line.contains("\0org.dandori.") ? List.of(line.split("\0")) : List.of();
    }

    private boolean belongs(Proc.Status status, Map<Integer, Proc.Status> all) {
        Proc.Status next = status;
        for (int depth = 0; next != null && depth < DEEPEST; depth++) {
            Identified program = programs.get(next.pid());
            if (program != null && program.dandori()) {
                return true;
            }
            next = all.get(next.parent());
        }
        return false;
    }
}
