package org.dandori.agent.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.dandori.agent.cgroup.Enforcement;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.LaunchException.Cause;

/** Starts trees on Linux with {@code posix_spawn}: no shell, helper process or pipe stands between agent and task. */
final class SpawnLauncher implements Launcher {
    private static final int ENOENT = 2;

    /** EIO, EAGAIN, ENOMEM, ENFILE, EMFILE and ENOSPC. */
    private static final Set<Integer> MACHINE_ERRORS = Set.of(5, 11, 12, 23, 24, 28);

    private static final int IOPRIO_WHO_THREAD = 1;

    /** The last of the best-effort levels. The idle class could starve a task that holds a file system's lock. */
    private static final int IOPRIO_LOWEST = (2 << 13) | 7;

    private static final ThreadLocal<Spawner> SPAWNER = ThreadLocal.withInitial(Spawner::new);
    private static final ThreadLocal<Integer> THREAD_NICENESS = ThreadLocal.withInitial(() -> 0);

    private final Cgroups cgroups;
    private final int niceness;
    private final Queue<Cgroup> emptying = new ConcurrentLinkedQueue<>();

    SpawnLauncher(Cgroups cgroups, int niceness) {
        this.cgroups = cgroups;
        this.niceness = niceness;
        Orphans.adopt();
    }

    static Spawner spawner() {
        return SPAWNER.get();
    }

    @Override
    public ProcessTree start(Launch launch) throws LaunchException {
        if (THREAD_NICENESS.get() < niceness) {
            // Priorities belong to threads on Linux, and a child has its parent thread's from its first instruction.
            Libc.setpriority(0, 0, niceness);
            Libc.syscall(Libc.SYS_IOPRIO_SET, IOPRIO_WHO_THREAD, 0, IOPRIO_LOWEST);
            THREAD_NICENESS.set(niceness);
        }
        LinuxTree tree = new LinuxTree(spawnWithSettings(launch), launch, this);
        if (launch.limits().memory() > 0) {
            tree.confineAtOnce();
        }
        return tree;
    }

    @Override
    public ProcessTree takeOver(Launch launch, Notes notes) throws IOException {
        return LinuxTree.takeOver(launch, this, notes);
    }

    private static int spawnWithSettings(Launch launch) throws LaunchException {
        Account account = launch.account();
        try (BorrowedSettings borrowed = new BorrowedSettings(launch.settings())) {
            if (!borrowed.complete()) {
                return account == null
                        ? spawn(SettingShell.around(launch, borrowed.wanted()))
                        : spawnAs(account, account.call(() -> SettingShell.around(launch, borrowed.wanted())));
            }
            return account == null ? spawn(launch) : spawnAs(account, launch);
        }
    }

    private static int spawn(Launch launch) throws LaunchException {
        String program = ProgramSearch.locate(launch);
        String folder = launch.folder().toString();
        int pid = spawner().spawn(program, launch.argv(), launch.environment(), folder, launch.outputs());
        if (pid == -Libc.ENOEXEC) {
            pid = spawnScript(program, launch);
        }
        if (pid < 0) {
            ProgramSearch.require(launch, program);
            throw failure(launch, program, -pid);
        }
        return pid;
    }

    /** A script without a #! line goes to the shell, as it would from a shell. A foreign binary does not. */
    private static int spawnScript(String program, Launch launch) throws LaunchException {
        if (ProgramSearch.firstLine(launch.folder().resolve(program)).indexOf('\0') >= 0) {
            throw new LaunchException(
                    Cause.MISSING, "the program " + program + " is built for another kind of machine");
        }
        List<String> argv = new ArrayList<>(List.of("/bin/sh", "--", program));
        argv.addAll(launch.argv().subList(1, launch.argv().size()));
        return spawner()
                .spawn("/bin/sh", argv, launch.environment(), launch.folder().toString(), launch.outputs());
    }

    /**
     * The user's variables must not reach a program that still runs as root (think of LD_PRELOAD), nor a command line,
     * which anyone can read. So they pass setpriv under harmless names, and env gives them their own.
     */
    private static int spawnAs(Account account, Launch launch) throws LaunchException {
        String program = account.call(() -> {
            String found = ProgramSearch.locate(launch);
            ProgramSearch.require(launch, found);
            return found;
        });
        Map<String, String> wrapped = new HashMap<>();
        wrapped.put(Launch.MARK, launch.mark());
        wrapped.put("FOLDER", launch.folder().toString());
        StringBuilder unwrap = new StringBuilder("-i -C ${FOLDER} --");
        launch.environment().forEach((name, value) -> {
            String alias = "V" + wrapped.size();
            wrapped.put(alias, name + "=" + value);
            unwrap.append(" ${").append(alias).append('}');
        });
        List<String> argv = new ArrayList<>(account.switchCommand());
        argv.addAll(List.of("/usr/bin/env", "-S", unwrap.toString()));
        if (launch.argv().get(0).contains("=")) {
            // env would take such a name for one more variable.
            argv.addAll(List.of("/usr/bin/nice", "-n", "0", "--"));
        }
        argv.addAll(launch.argv());
        int pid = spawner().spawn(argv.get(0), argv, wrapped, "/", launch.outputs());
        if (pid < 0) {
            throw failure(launch, program, -pid);
        }
        return pid;
    }

    private static LaunchException failure(Launch launch, String program, int error) {
        if (error == ENOENT
                && launch.outputs().stream().anyMatch(output -> !output.toFile().exists())) {
            return new LaunchException(Cause.MACHINE, "the agent's log files have been removed");
        }
        if (error == ENOENT && launch.account() == null) {
            String line = ProgramSearch.firstLine(launch.folder().resolve(program));
            String needs = line.startsWith("#!")
                    ? "the interpreter " + line.substring(2).strip()
                    : "a system loader";
            return line.endsWith("\r")
                    ? new LaunchException(
                            Cause.COMMAND, "the script " + program + " has Windows line ends (dos2unix mends it)")
                    : new LaunchException(Cause.MISSING, program + " needs " + needs + ", which does not exist");
        }
        return new LaunchException(
                MACHINE_ERRORS.contains(error) ? Cause.MACHINE : Cause.COMMAND,
                "cannot start " + program + ": " + Libc.strerror(error));
    }

    Cgroup createGroup(Launch.Limits limits) {
        return cgroups.create(limits);
    }

    void release(Cgroup group) {
        if (!group.remove()) {
            emptying.add(group);
        }
    }

    int niceness() {
        return niceness;
    }

    @Override
    public Enforcement enforcement() {
        return cgroups.enforcement();
    }

    @Override
    public void endLeftovers(String markPrefix, List<String> identities) {
        List<Cgroup> groups = cgroups.existing();
        LinuxTree.killUntilGone(
                () -> {
                    List<Integer> found = new ArrayList<>();
                    groups.forEach(group -> found.addAll(group.pids()));
                    for (int pid : Proc.numbered("/proc")) {
                        // A process in another pid namespace has this agent's mark because another agent restored its
                        // image.
                        if ((Proc.mark(pid).startsWith(markPrefix) && !Proc.isNested(pid))
                                || (!identities.isEmpty() && identities.contains(Proc.identity(pid)))) {
                            found.add(pid);
                        }
                    }
                    return LinuxTree.withDescendants(found).values();
                },
                () -> groups.forEach(group -> group.setFrozen(false)));
        groups.forEach(this::release);
    }

    @Override
    public void tidy() {
        Orphans.reapForgotten();
        emptying.removeIf(Cgroup::remove);
    }

    @Override
    public void rest() {
        if (Libc.Gnu.PRESENT) {
            Libc.Gnu.malloc_trim(0);
        }
    }

    @Override
    public void close() {
        tidy();
        cgroups.remove();
    }
}
