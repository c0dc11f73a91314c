package org.dandori.agent.systemd;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.machine.Confinement;
import org.dandori.agent.process.Proc;
import org.dandori.agent.process.SystemPrograms;

/**
 * The login that this process was started from, on a machine with systemd. A login's processes can end with it, however
 * they were detached, and have no say over their cgroup. A scope, which is a unit made of running processes, mends both.
 */
public final class Login {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(2);

    private final int uid;
    private final String group;

    /** A property of a unit, with its D-Bus type. */
    public record Property(String name, String type, String value) {}

    private Login(int uid, String group) {
        this.uid = uid;
        this.group = group;
    }

    /** Empty also for a process that must stay where it is: in a service, in a task, or under limits of its own. */
    public static Optional<Login> ofThisProcess() throws IOException {
        return runsSystemd()
                ? of((Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"), CgroupFolder.own())
                : Optional.empty();
    }

    static Optional<Login> of(int uid, Map<String, CgroupFolder> own) {
        String group = unitGroup(own).map(CgroupFolder::path).orElse("");
        // Root's scopes belong to the system, and anyone else's to their account.
        String kept = uid == 0 ? "" : "/user.slice/user-" + uid + ".slice";
        String left = (uid == 0 ? "/user.slice" : kept) + "/";
        if (!group.contains(left) || group.contains("/dandori")) {
            return Optional.empty();
        }
        Map<String, CgroupFolder> afterwards = new HashMap<>(own);
        afterwards.replaceAll((controller, folder) -> {
            int start = folder.path().indexOf(left);
            return start < 0 ? folder : new CgroupFolder(folder.path().substring(0, start) + kept, folder.unified());
        });
        Confinement now = Confinement.of(own);
        Confinement then = Confinement.of(afterwards);
        return now.cpus() < then.cpus() || now.memory() < then.memory()
                ? Optional.empty()
                : Optional.of(new Login(uid, group));
    }

    /** Whether this process, where it is now, ends when its account logs out. */
    public static boolean thisProcessEndsAtLogout() {
        String group = runsSystemd()
                ? unitGroup(CgroupFolder.own()).map(CgroupFolder::path).orElse("")
                : "";
        Login login = new Login(-1, group);
        return login.isUnderAccountsManager()
                ? !login.lingers()
                : group.contains("/session-") && login.endsItsProcesses();
    }

    static boolean runsSystemd() {
        return Files.isDirectory(Path.of("/run/systemd/system"));
    }

    /** The cgroup by which systemd knows a process. */
    static Optional<CgroupFolder> unitGroup(Map<String, CgroupFolder> own) {
        return Optional.ofNullable(own.getOrDefault("name=systemd", own.get("")));
    }

    /** Whether the account's scopes last while it is logged out. */
    public boolean lingers() {
        return uid == 0 || Files.exists(Path.of("/var/lib/systemd/linger", System.getProperty("user.name")));
    }

    /** Says whether that was allowed. */
    public boolean startLingering() {
        return SystemPrograms.output("loginctl", "--no-ask-password", "enable-linger")
                .isPresent();
    }

    /** Whether a process that stays here is ended at logout. */
    public boolean endsItsProcesses() {
        return isUnderAccountsManager()
                || SystemPrograms.output(
                                "busctl",
                                "get-property",
                                "org.freedesktop.login1",
                                "/org/freedesktop/login1",
                                "org.freedesktop.login1.Manager",
                                "KillUserProcesses")
                        .filter(answer -> Proc.words(answer).contains("true"))
                        .isPresent();
    }

    /** Whether a scope lasts at least as long. Without lingering it may not, since what stays keeps a session open. */
    public boolean isWorthLeaving() {
        return lingers() || endsItsProcesses();
    }

    /** As everything on a desktop is, terminals included. */
    private boolean isUnderAccountsManager() {
        return group.contains("/user@");
    }

    /** Moves a process into a new scope whose cgroup it may change, and says whether it got there. */
    public boolean moveToScope(long pid, String role, List<Property> properties) {
        String unit = "dandori-" + role + "-" + pid + ".scope";
        List<Property> all = new ArrayList<>(properties);
        all.add(new Property("Description", "s", "Dandori " + role));
        all.add(new Property("Delegate", "b", "true"));
        all.add(new Property("CollectMode", "s", "inactive-or-failed"));
        all.add(new Property("TasksMax", "t", Long.toUnsignedString(-1)));
        List<String> call = new ArrayList<>(List.of(
                "busctl",
                // By its address, since a remote desktop's variables name a bus without systemd.
                uid == 0 ? "--system" : "--address=unix:path=/run/user/" + uid + "/bus",
                "call",
                "org.freedesktop.systemd1",
                "/org/freedesktop/systemd1",
                "org.freedesktop.systemd1.Manager",
                "StartTransientUnit",
                "ssa(sv)a(sa(sv))",
                unit,
                "fail",
                Integer.toString(all.size() + 1)));
        call.addAll(List.of("PIDs", "au", "1", Long.toString(pid)));
        all.forEach(property -> call.addAll(List.of(property.name(), property.type(), property.value())));
        call.add("0");
        return SystemPrograms.output(PATIENCE, call).isPresent() && arrives(pid, unit);
    }

    /** The call only queues a job. */
    private static boolean arrives(long pid, String unit) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        String file = "/proc/" + pid + "/cgroup";
        for (String groups = Proc.read(file); !groups.contains(unit); groups = Proc.read(file)) {
            if (groups.isEmpty() || System.nanoTime() - deadline > 0) {
                return false;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return true;
    }
}
