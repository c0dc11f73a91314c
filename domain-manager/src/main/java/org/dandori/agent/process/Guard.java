package org.dandori.agent.process;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A tiny shell process that kills an agent's tasks when its input ends. Each line of input is the seconds within which
 * the next must come, or empty for no limit. When that time passes it stops the tasks, and says so by a line of output.
 */
public final class Guard {
    private static final String BASH = "/bin/bash";

    /** Each tree leads a process group. A marked process in another pid namespace was restored there by another agent. */
    private static final String BY_PROC = """
            signal() {
                while read -r pid rest; do kill -s "$1" -- "-$pid"; done <"$list"
                for pass in 1 2; do
                    for file in $(printf '%s\\n' /proc/[0-9]*/environ | xargs grep -lsz "^$mark"); do
                        pid=${file#/proc/} && pid=${pid%/*}
                        [ "/proc/$pid/ns/pid" -ef "/proc/$$/ns/pid" ] && kill -s "$1" -- "-$pid" "$pid"
                    done
                done
            }
            """;

    /**
     * There is no /proc, and trees share the agent's process group. So a tree is the listed and the marked processes
     * with all below them. They are stopped before they are killed, lest one fork or lose its parent meanwhile. The mark
     * is in no command's words, where ps would show it.
     */
    private static final String BY_PS = """
            [ "$(uname)" = Darwin ] && with_variables=-axwwE || with_variables=axwwe
            members() {
                ps $with_variables -o pid= -o ppid= -o command= | awk -v name="$name" -v prefix="$prefix" '
                    FILENAME == ARGV[1] { ours[$1] = 1; next }
                    { parent[$1] = $2 }
                    index($0, " " name "=" prefix) { ours[$1] = 1 }
                    END {
                        for (pid in parent) {
                            above = pid
                            for (depth = 0; depth < 1000 && !(above in ours) && (above in parent); depth++)
                                above = parent[above]
                            if (above in ours) print pid
                        }
                    }' "$list" -
            }
            signal() {
                for sent in STOP STOP "$1"; do kill -s "$sent" $(members); done
            }
            """;

    private static final String START = """
            trap '' HUP INT TERM TSTP PIPE
            list=$1 name=$2 prefix=$3 mark=$2=$3 limit=
            """;

    private static final String LOOP = """
            while :; do
                if [ -n "$limit" ]; then
                    read -r -t "$limit" limit && continue
                    signal STOP
                    echo
                fi
                read -r limit || break
            done
            signal KILL
            """;

    private Guard() {}

    /**
     * A guard that the last build started. It stands guard until the next has one of its own.
     *
     * @param input this process's descriptors of the guard's input
     */
    public record HandedGuard(int pid, String identity, List<Integer> input) {
        public static HandedGuard of(Process guard) {
            int pid = (int) guard.pid();
            return new HandedGuard(
                    pid, Proc.identity(pid), OwnProcess.descriptorsOf(Path.of("/proc/" + pid + "/fd/0")));
        }

        public void dismiss() {
            if (!identity.isEmpty() && identity.equals(Proc.identity(pid))) {
                Libc.kill(pid, Signal.KILL.number);
            }
            input.forEach(OwnProcess::close);
        }
    }

    /** Only bash can read with a time limit. */
    public static boolean keepsTime() {
        return new File(BASH).canExecute();
    }

    /**
     * In a session of its own where it can be, since shells signal the agent's whole process group.
     *
     * @param launcher the one that starts the tasks
     * @param list has a {@link ProcessTree#identity} on each line
     */
    public static Process start(Launcher launcher, Path list, String markPrefix) throws IOException {
        List<String> words = new ArrayList<>();
        Stream.of("/usr/bin/setsid", "/bin/setsid")
                .filter(path -> new File(path).canExecute())
                .findFirst()
                .ifPresent(words::add);
        String script = START + (launcher instanceof SpawnLauncher ? BY_PROC : BY_PS) + LOOP;
        words.addAll(List.of(
                keepsTime() ? BASH : "/bin/sh",
                "-c",
                script,
                "dandori-guard",
                list.toString(),
                Launch.MARK,
                markPrefix));
        ProcessBuilder builder =
                new ProcessBuilder(words).directory(new File("/")).redirectError(Redirect.DISCARD);
        builder.environment().keySet().retainAll(List.of("PATH"));
        return builder.start();
    }
}
