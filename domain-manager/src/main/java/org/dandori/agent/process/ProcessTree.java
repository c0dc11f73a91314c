package org.dandori.agent.process;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.dandori.agent.handover.Notes;

/** A started process and all that descends from it. Any thread may call any method, also after the end. */
public interface ProcessTree {
    /**
     * How the first process ended.
     *
     * @param code its exit status; 0 where a signal ended it
     * @param signal the signal that ended it, or 0
     * @param cpuSeconds of the whole tree
     * @param peakMemory the most bytes the tree was seen to hold; 0 where it ended before the first look
     * @param outOfMemory whether the kernel killed a process for passing the tree's limit
     */
    record Termination(int code, int signal, double cpuSeconds, long peakMemory, boolean outOfMemory) {}

    /**
     * @param cpuSeconds used so far
     * @param memory bytes held now
     * @param throttled whether the kernel holds it back for much of the time, for passing its CPU limit
     */
    record Usage(double cpuSeconds, long memory, boolean throttled) {}

    /** A file at the top of every unpacked image, by which a process is known to be inside one. */
    String CONTAINER_MARKER = ".dandori-image";

    long pid();

    /**
     * Its first process is a container's runtime, and the task is what runs inside.
     *
     * @param started a file that appears as the task begins
     */
    default void expectContainer(Path started) {}

    /** Whether its container has yet to come up. */
    default boolean isStarting() {
        return false;
    }

    /** Waits for the first process to end, and leaves its status for {@link #await}, in this build or the next. */
    default void awaitEnd() {}

    /** The program that its first process runs, if that is known to end with the thread that started it; else empty. */
    default String tiedToItsParent() {
        return "";
    }

    /** Writes down what {@link Launcher#takeOver} needs. It must be frozen. */
    default void handOver(Notes notes) throws IOException {
        throw new IOException("processes cannot be handed over on this system");
    }

    /** Whether the kernel signalled it when the last build's threads ended, as a process can ask it to. */
    default boolean lostItsParent() {
        return false;
    }

    /** Waits for the first process, then ends whatever it left behind. Call once. */
    Termination await();

    /** Moves the tree into its cgroups. That takes milliseconds, so it is put off until a tree has lasted a while. */
    void settle();

    /** Its pid, then what tells it from any other process that has had that pid; empty once it is gone. */
    String identity();

    Usage sample();

    /** Its memory, with shared pages counted once and mapped files not at all, where the system can tell. Slow. */
    default long exactMemory() {
        return sample().memory();
    }

    /** Whether the kernel holds the tree to its memory limit; otherwise whoever samples it must. */
    boolean kernelLimitsMemory();

    /** Whether the kernel holds the tree to its CPU limit; otherwise whoever samples it must. */
    boolean kernelLimitsCpu();

    /** The live processes, parents before children. */
    List<Long> pids();

    void freeze();

    void thaw();

    /** Someone else has sent it SIGSTOP, which the next thaw must undo. */
    void noteStopped();

    /** Thaws it and sends SIGTERM to every process. */
    void terminate();

    void kill();

    /** Sends any signal to some of its {@link #pids}. */
    default void signal(int number, List<Long> targets) {
        if (!targets.isEmpty()) {
            List<String> argv = new ArrayList<>(List.of("/bin/sh", "-c", "kill -" + number + " \"$@\"", "sh"));
            targets.forEach(target -> argv.add(Long.toString(target)));
            SystemPrograms.output(Duration.ofSeconds(10), argv);
        }
    }

    /** From now on {@link #await} also waits for the processes that have this variable, where it can tell. */
    default void awaitAlso(String variable) {}
}
