package org.dandori.agent.owner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.agent.machine.DandoriCpuTime;
import org.dandori.agent.owner.desktop.Assignments;
import org.dandori.agent.process.Proc;

/**
 * The processes on a Linux machine that no agent has started. A task may open a terminal or a display of its own, and
 * must not be taken for the owner.
 */
final class PeoplesProcesses {
    private static final int DEEPEST = 256;

    private PeoplesProcesses() {}

    /** The device numbers of the terminals that control their sessions. */
    static Set<Long> terminals() {
        Set<Long> terminals = new HashSet<>();
        for (int pid : Proc.numbered("/proc")) {
            Proc.Status status = Proc.status(pid);
            if (status != null && status.session() == pid && status.terminal() != 0 && !isTask(pid)) {
                terminals.add(status.terminal());
            }
        }
        return terminals;
    }

    /** Whether /proc is mounted so that the processes of other accounts cannot be seen. */
    static boolean othersAreHidden() {
        return Proc.status(1) == null;
    }

    /** The variables of this account's programs that name a display. */
    static List<Map<String, String>> onDesktops() {
        List<Map<String, String>> environments = new ArrayList<>();
        for (int pid : Proc.numbered("/proc")) {
            String variables = isOwn(Path.of("/proc/" + pid)) ? Proc.read("/proc/" + pid + "/environ") : "";
            if (variables.contains("DISPLAY=") && !isTask(pid)) {
                environments.add(Assignments.read(new String(variables.getBytes(ISO_8859_1), UTF_8), '\0'));
            }
        }
        return environments;
    }

    /** Whether a file belongs to the agent's account. */
    static boolean isOwn(Path file) {
        try {
            return Files.getAttribute(file, "unix:uid").equals(Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
        } catch (IOException gone) {
            return false;
        }
    }

    /** An agent adopts the orphans of its tasks, so they never leave its descendants. */
    private static boolean isTask(int pid) {
        Proc.Status next = Proc.status(pid);
        for (int depth = 0; next != null && depth < DEEPEST; depth++) {
            if (DandoriCpuTime.isDandori(next.parent())) {
                return true;
            }
            next = Proc.status(next.parent());
        }
        return false;
    }
}
