package org.dandori.agent.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.dandori.agent.handover.Notes;
import org.jspecify.annotations.Nullable;

/**
 * A tree on Linux. Its members are the first process's descendants, the orphans that show its session, mark or log
 * files, whatever was a member before, and whatever is in its cgroups.
 */
final class LinuxTree implements ProcessTree {
    /** Bounds the passes that chase a tree which forks meanwhile, and the wait for one stuck in the kernel. */
    private static final int MOST_PASSES = 200;

    /** Runtimes of containers and sandboxes that ask to be killed when their parent thread ends. */
    private static final Set<String> TIED_PROGRAMS = Set.of("starter", "starter-suid", "bwrap", "firejail", "nsjail");

    /** HUP, INT, QUIT, ABRT, KILL, USR1, USR2 and TERM, as /proc shows them. Timers and children cause others. */
    private static final long ENDING_SIGNALS = 0x4b27;

    private final int pid;
    private final Launch launch;
    private final SpawnLauncher launcher;
    private Map<Integer, Proc.Status> known = Map.of();
    private @Nullable Cgroup group;
    private boolean confined;
    private boolean stoppedBySignal;
    private boolean groupPriorityLowered;
    private boolean ended;
    private volatile String awaited = "";

    private boolean container;
    private @Nullable Path containerStarted;

    /** Something has been found outside its cgroups, where what it took was not counted. */
    private boolean strayed;

    private boolean lostItsParent;
    private double cpuSeconds;
    private long peakMemory;

    LinuxTree(int pid, Launch launch, SpawnLauncher launcher) {
        this.pid = pid;
        this.launch = launch;
        this.launcher = launcher;
    }

    @Override
    public long pid() {
        return pid;
    }

    @Override
    public Termination await() {
        Termination exit = SpawnLauncher.spawner().await(pid);
        while (!awaited.isEmpty()
                && pids().stream()
                        .anyMatch(member ->
                                !Proc.variable(member.intValue(), awaited).isEmpty())) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }

        Orphans.release(pid);
        synchronized (this) {
            ended = true;
            Cgroup last = group;
            if (last != null || !Orphans.list().isEmpty()) {
                killUntilGone(this::members, this::release);
            }
            boolean outOfMemory = last != null && last.ranOutOfMemory();
            if (last != null) {
                launcher.release(last);
            }
            return new Termination(
                    exit.code(), exit.signal(), Math.max(cpuSeconds, exit.cpuSeconds()), peakMemory, outOfMemory);
        }
    }

    @Override
    public void awaitEnd() {
        SpawnLauncher.spawner().awaitEnd(pid);
    }

    @Override
    public String tiedToItsParent() {
        return TIED_PROGRAMS.stream()
                .filter(Proc.program(pid)::equals)
                .findAny()
                .orElse("");
    }

    /** @param pendingSignals those that the first process had been sent and not yet acted on */
    record HandedTree(
            int pid,
            List<Proc.Status> known,
            Cgroup.HandedCgroups group,
            boolean confined,
            boolean container,
            boolean strayed,
            boolean stoppedBySignal,
            boolean groupPriorityLowered,
            double cpuSeconds,
            long peakMemory,
            long pendingSignals) {}

    @Override
    public synchronized void handOver(Notes notes) {
        Cgroup.HandedCgroups own = confine().handOver();
        notes.put(new HandedTree(
                pid,
                List.copyOf(members()),
                own,
                confined,
                container,
                strayed,
                stoppedBySignal,
                groupPriorityLowered,
                cpuSeconds,
                peakMemory,
                Proc.pendingSignals(pid)));
    }

    static LinuxTree takeOver(Launch launch, SpawnLauncher launcher, Notes notes) throws IOException {
        HandedTree handed = notes.get(HandedTree.class);
        LinuxTree tree = new LinuxTree(handed.pid(), launch, launcher);
        Orphans.reserve(handed.pid());
        tree.known = handed.known().stream().collect(Collectors.toMap(Proc.Status::pid, member -> member));
        tree.group = Cgroup.takeOver(handed.group());
        tree.confined = handed.confined();
        tree.container = handed.container();
        tree.strayed = handed.strayed();
        tree.stoppedBySignal = handed.stoppedBySignal();
        tree.groupPriorityLowered = handed.groupPriorityLowered();
        tree.cpuSeconds = handed.cpuSeconds();
        tree.peakMemory = handed.peakMemory();
        tree.lostItsParent = (Proc.pendingSignals(handed.pid()) & ~handed.pendingSignals() & ENDING_SIGNALS) != 0;
        return tree;
    }

    @Override
    public synchronized boolean lostItsParent() {
        return lostItsParent;
    }

    /** Memory taken before entering a cgroup is never charged to it, so the tree stands still until it is in. */
    synchronized void confineAtOnce() {
        Libc.kill(-pid, Signal.STOP.number);
        confine();
        Libc.kill(-pid, Signal.CONT.number);
    }

    private Cgroup confine() {
        if (group != null) {
            if (container && confined) {
                takeBack(group);
            }
            return group;
        }
        Cgroup created = launcher.createGroup(launch.limits());
        group = created;
        confined = true;
        eachMember(member -> {
            if (!created.add(member) && isAlive(member)) {
                confined = false;
            }
        });
        return created;
    }

    /** A runtime that may write to the agent's cgroups makes one of its own for the container. */
    private void takeBack(Cgroup own) {
        Set<Integer> inside = own.pids();
        for (Proc.Status member : members()) {
            // One that has only just been forked is in the second list.
            if (!member.zombie()
                    && !inside.contains(member.pid())
                    && !own.pids().contains(member.pid())) {
                strayed |= own.add(member.pid());
            }
        }
    }

    @Override
    public synchronized void expectContainer(Path started) {
        container = true;
        containerStarted = started;
    }

    @Override
    public synchronized boolean isStarting() {
        return containerStarted != null && !Files.exists(containerStarted);
    }

    @Override
    public String identity() {
        return Proc.identity(pid);
    }

    @Override
    public synchronized void settle() {
        if (ended) {
            return;
        }
        Cgroup own = confine();
        if (launcher.niceness() > 0 && !groupPriorityLowered && !(confined && own.weighsCpu())) {
            // Where the kernel shares CPUs between sessions first, a session has a niceness of its own.
            groupPriorityLowered = Proc.write("/proc/" + pid + "/autogroup", launcher.niceness());
        }
    }

    @Override
    public synchronized Usage sample() {
        if (ended) {
            return new Usage(cpuSeconds, 0, false);
        }
        double used = 0;
        long memory = 0;
        Collection<Proc.Status> members = members();
        for (Proc.Status member : members) {
            used += member.cpuSeconds();
        }
        if (container) {
            // The runtime's own memory is left out. A process that hides its root may be the task's.
            members = members.stream()
                    .filter(member -> !Files.notExists(markerOf(member.pid())))
                    .toList();
        }
        for (Proc.Status member : members) {
            memory += member.residentPages() * Libc.getpagesize();
        }
        long limit = launch.limits().memory();
        if (limit > 0 && memory > limit) {
            memory = unsharedMemory(members);
        }
        cpuSeconds = Math.max(cpuSeconds, used);
        peakMemory = Math.max(peakMemory, memory);
        return new Usage(cpuSeconds, memory, group != null && group.mostlyThrottled());
    }

    @Override
    public synchronized long exactMemory() {
        return ended ? 0 : unsharedMemory(members());
    }

    /** Counts pages that forked workers share once, and mapped files not at all. Exact, but too slow for every look. */
    private static long unsharedMemory(Collection<Proc.Status> members) {
        long bytes = 0;
        for (Proc.Status member : members) {
            String file = "/proc/" + member.pid() + "/smaps_rollup";
            long kibibytes = Proc.field(file, "Pss:") - Proc.field(file, "Pss_File:");
            bytes += kibibytes > 0 ? kibibytes * 1024 : member.residentPages() * Libc.getpagesize();
        }
        return bytes;
    }

    @Override
    public synchronized boolean kernelLimitsMemory() {
        return group != null && confined && !strayed && group.limitsMemory();
    }

    @Override
    public synchronized boolean kernelLimitsCpu() {
        return group != null && confined && group.limitsCpu();
    }

    @Override
    public synchronized List<Long> pids() {
        return ended
                ? List.of()
                : members().stream()
                        .filter(member -> !member.zombie())
                        .map(member -> (long) member.pid())
                        .toList();
    }

    @Override
    public synchronized void freeze() {
        if (ended) {
            return;
        }
        Cgroup own = confine();
        if (!(confined && own.setFrozen(true))) {
            stoppedBySignal = true;
            eachMember(member -> Libc.kill(member, Signal.STOP.number));
        }
    }

    @Override
    public synchronized void thaw() {
        if (!ended) {
            release();
        }
    }

    @Override
    public synchronized void noteStopped() {
        stoppedBySignal = true;
    }

    private void release() {
        if (group != null) {
            group.setFrozen(false);
        }
        if (stoppedBySignal) {
            stoppedBySignal = false;
            // Children first, so that no parent sees a stopped child.
            List<Proc.Status> members = new ArrayList<>(members());
            for (int index = members.size() - 1; index >= 0; index--) {
                Libc.kill(members.get(index).pid(), Signal.CONT.number);
            }
        }
    }

    @Override
    public synchronized void terminate() {
        List<Long> all = pids();
        // A runtime would pass the signal on, and a task that is saving may take a second one for an order to give up.
        List<Long> inside = all.stream()
                .filter(each -> container && Files.exists(markerOf(each)))
                .toList();
        for (long target : inside.isEmpty() ? all : inside) {
            // An interactive shell ignores SIGTERM, and saves its history and leaves on a hang-up.
            boolean hangUp = Pty.isAmong(launch.outputs()) && Proc.ignores((int) target, Signal.TERM);
            Libc.kill((int) target, (hangUp ? Signal.HUP : Signal.TERM).number);
        }
        thaw();
    }

    @Override
    public synchronized void kill() {
        awaited = "";
        // Once the first process is gone, await() chases the rest.
        pids().forEach(target -> Libc.kill(target.intValue(), Signal.KILL.number));
        thaw();
    }

    @Override
    public void signal(int number, List<Long> targets) {
        targets.forEach(target -> Libc.kill(target.intValue(), number));
    }

    @Override
    public void awaitAlso(String variable) {
        awaited = variable;
    }

    /** Acts once on every member, including those forked meanwhile. */
    private void eachMember(IntConsumer action) {
        Set<Integer> done = new HashSet<>();
        boolean found = true;
        for (int pass = 0; found && pass < MOST_PASSES / 10; pass++) {
            found = false;
            for (Proc.Status member : members()) {
                if (!member.zombie() && done.add(member.pid())) {
                    action.accept(member.pid());
                    found = true;
                }
            }
        }
    }

    private Collection<Proc.Status> members() {
        List<Integer> seeds = new ArrayList<>();
        if (!ended) {
            seeds.add(pid);
        }
        for (Proc.Status before : known.values()) {
            Proc.Status now = Proc.status(before.pid());
            if (now != null && now.started() == before.started()) {
                seeds.add(now.pid());
            }
        }
        for (int orphan : Orphans.list()) {
            if (!known.containsKey(orphan) && isOurs(orphan)) {
                seeds.add(orphan);
            }
        }
        if (group != null) {
            seeds.addAll(group.pids());
        }
        known = withDescendants(seeds);
        return known.values();
    }

    private boolean isOurs(int orphan) {
        Proc.Status status = Proc.status(orphan);
        if (status == null) {
            return false;
        }
        if (status.session() == pid) {
            return true;
        }
        String mark = Proc.mark(orphan);
        return mark.isEmpty() ? hasOpen(orphan, 1) || hasOpen(orphan, 2) : mark.equals(launch.mark());
    }

    private boolean hasOpen(int orphan, int descriptor) {
        try {
            return Files.isSameFile(
                    Path.of("/proc/" + orphan + "/fd/" + descriptor),
                    launch.outputs().get(descriptor - 1));
        } catch (IOException gone) {
            return false;
        }
    }

    /** Exists if the process is inside a container. */
    private static Path markerOf(long pid) {
        return Path.of("/proc/" + pid + "/root", CONTAINER_MARKER);
    }

    private static boolean isAlive(int pid) {
        Proc.Status status = Proc.status(pid);
        return status != null && !status.zombie();
    }

    static Map<Integer, Proc.Status> withDescendants(Collection<Integer> seeds) {
        Map<Integer, Proc.Status> found = new LinkedHashMap<>();
        Deque<Integer> waiting = new ArrayDeque<>(seeds);
        while (!waiting.isEmpty()) {
            int next = waiting.remove();
            Proc.Status status = found.containsKey(next) ? null : Proc.status(next);
            if (status != null) {
                found.put(next, status);
                waiting.addAll(Proc.children(next));
            }
        }
        return found;
    }

    /** Kills and reaps until nothing is found. A process frozen by cgroup v1 dies only once thawed. */
    static void killUntilGone(Supplier<Collection<Proc.Status>> finder, Runnable thaw) {
        for (int pass = 0; pass < MOST_PASSES; pass++) {
            boolean alive = false;
            for (Proc.Status member : finder.get()) {
                if (member.zombie()) {
                    Orphans.reap(member.pid());
                } else if (Libc.kill(member.pid(), Signal.KILL.number) == 0) {
                    alive = true;
                }
            }
            if (!alive) {
                return;
            }
            thaw.run();
            LockSupport.parkNanos(100_000L * (pass + 1));
        }
    }
}
