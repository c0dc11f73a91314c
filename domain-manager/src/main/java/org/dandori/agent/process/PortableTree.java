package org.dandori.agent.process;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinNT;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import oshi.software.os.OSProcess;

/** A tree followed through Java's process handles and OSHI. Java cannot tell a signal from an exit status above 128. */
final class PortableTree implements ProcessTree {
    private final Process process;
    private final String mark;
    private final PortableLauncher launcher;
    private final Set<ProcessHandle> known = new LinkedHashSet<>();
    private boolean frozen;
    private double cpuSeconds;
    private long peakMemory;

    PortableTree(Process process, String mark, PortableLauncher launcher) {
        this.process = process;
        this.mark = mark;
        this.launcher = launcher;
        known.add(process.toHandle());
    }

    @Override
    public long pid() {
        return process.pid();
    }

    @Override
    public void settle() {}

    @Override
    public String identity() {
        return identity(process.toHandle());
    }

    static String identity(ProcessHandle handle) {
        return handle.info()
                .startInstant()
                .map(start -> handle.pid() + " " + start)
                .orElse("");
    }

    @Override
    public Termination await() {
        int status = process.onExit().join().exitValue();
        synchronized (this) {
            kill();
            return new Termination(status, 0, cpuSeconds, peakMemory, false);
        }
    }

    private List<ProcessHandle> members() {
        known.removeIf(member -> !member.isAlive());
        Set<ProcessHandle> covered = new LinkedHashSet<>();
        for (ProcessHandle member : List.copyOf(known)) {
            if (!covered.contains(member)) {
                member.descendants().forEach(covered::add);
            }
        }
        known.addAll(covered);
        return List.copyOf(known);
    }

    /** Also finds those that left the tree between two looks. */
    private List<ProcessHandle> allMembers() {
        known.addAll(launcher.marked(mark::equals));
        return members();
    }

    @Override
    public synchronized Usage sample() {
        double used = 0;
        long memory = 0;
        for (ProcessHandle member : members()) {
            OSProcess seen = launcher.system().getProcess((int) member.pid());
            if (seen != null) {
                used += (seen.getUserTime() + seen.getKernelTime()) / 1000.0;
                memory += seen.getResidentMemory();
            }
        }
        cpuSeconds = Math.max(cpuSeconds, used);
        peakMemory = Math.max(peakMemory, memory);
        return new Usage(cpuSeconds, memory, false);
    }

    @Override
    public boolean kernelLimitsMemory() {
        return false;
    }

    @Override
    public boolean kernelLimitsCpu() {
        return false;
    }

    @Override
    public synchronized List<Long> pids() {
        return members().stream().map(ProcessHandle::pid).toList();
    }

    @Override
    public synchronized void freeze() {
        if (!frozen) {
            frozen = true;
            List<ProcessHandle> first = allMembers();
            send(Signal.STOP, first);
            send(
                    Signal.STOP,
                    members().stream().filter(member -> !first.contains(member)).toList());
        }
    }

    @Override
    public synchronized void thaw() {
        if (frozen) {
            frozen = false;
            send(Signal.CONT, members());
        }
    }

    @Override
    public synchronized void noteStopped() {
        frozen = true;
    }

    private static void send(Signal signal, List<ProcessHandle> targets) {
        if (Platform.isWindows()) {
            targets.forEach(
                    target -> callWindows(signal == Signal.STOP ? "NtSuspendProcess" : "NtResumeProcess", target));
        } else if (!targets.isEmpty()) {
            List<String> argv = new ArrayList<>(List.of("/bin/sh", "-c", "kill -s " + signal + " \"$@\"", "sh"));
            targets.forEach(target -> argv.add(Long.toString(target.pid())));
            SystemPrograms.output(Duration.ofSeconds(10), argv);
        }
    }

    private static void callWindows(String function, ProcessHandle target) {
        WinNT.HANDLE handle = Kernel32.INSTANCE.OpenProcess(WinNT.PROCESS_SUSPEND_RESUME, false, (int) target.pid());
        if (handle != null) {
            NativeLibrary.getInstance("ntdll").getFunction(function).invokeInt(new Object[] {handle});
            Kernel32.INSTANCE.CloseHandle(handle);
        }
    }

    @Override
    public synchronized void terminate() {
        allMembers().forEach(ProcessHandle::destroy);
        thaw();
    }

    @Override
    public synchronized void kill() {
        allMembers().forEach(ProcessHandle::destroyForcibly);
    }
}
