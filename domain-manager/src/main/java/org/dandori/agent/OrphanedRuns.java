package org.dandori.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.Launcher;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that tasks do not run on without their agent, since the manager will run them again elsewhere. A tiny shell
 * process, the guard, kills them when the agent dies, and stops them when the agent itself stands still until its lease
 * is out. It knows them by their mark, and by a file that lists the trees that have lasted a while. The agent's next
 * life hunts down whatever escaped that.
 */
final class OrphanedRuns implements AutoCloseable {
    /**
     * Each line of input is the seconds within which the next must come, or empty for no limit. A line of output says
     * that the tasks were stopped. A marked process in another pid namespace was restored there by another agent.
     */
    private static final String GUARD = """
            trap '' HUP INT TERM TSTP PIPE
            list=$1 mark=$2 limit=
            signal() {
              while read -r pid rest; do kill -s "$1" -- "-$pid"; done <"$list"
              for pass in 1 2; do
                for file in $(printf '%s\\n' /proc/[0-9]*/environ | xargs grep -lsz "^$mark"); do
                  pid=${file#/proc/} && pid=${pid%/*}
                  [ "/proc/$pid/ns/pid" -ef "/proc/$$/ns/pid" ] && kill -s "$1" -- "-$pid" "$pid"
                done
              done
            }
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

    private static final String BASH = "/bin/bash";

    private final Path file;
    private final String markPrefix;

    /** Only bash can read with a time limit. */
    private final boolean keepsTime = new File(BASH).canExecute();

    private @Nullable Process guard;
    private List<String> listed = List.of();
    private AgentLease.@Nullable Term told;
    private boolean closed;

    OrphanedRuns(Path file, Launcher launcher, String markPrefix) throws IOException {
        this.file = file;
        this.markPrefix = markPrefix;
        if (Files.exists(file)) {
            launcher.endLeftovers(
                    markPrefix,
                    new String(Files.readAllBytes(file), UTF_8)
                            .lines()
                            .filter(line -> !line.isBlank())
                            .toList());
        }
        Files.write(file, listed);
    }

    synchronized void record(List<String> identities) {
        if (identities.equals(listed)) {
            return;
        }
        try {
            Files.write(file, identities);
            listed = identities;
        } catch (IOException full) {
            // It is tried again at the next look, and the trees still carry their marks.
        }
    }

    /** @param term for which tasks may run; null once the agent has frozen them itself */
    synchronized void watchOver(AgentLease.@Nullable Term term) {
        if (closed || Objects.equals(term, told) || !new File("/bin/sh").exists()) {
            return;
        }
        try {
            if (guard == null || !guard.isAlive()) {
                guard = startGuard();
            }
            // Rounded up, so that a healthy agent comes first, and still well within the manager's margin.
            String limit = term == null || !keepsTime ? "" : Long.toString((long) term.secondsLeft() + 1);
            guard.getOutputStream().write((limit + "\n").getBytes(UTF_8));
            guard.getOutputStream().flush();
            told = term;
        } catch (IOException failed) {
            // It is tried again at the next look.
        }
    }

    /** Whether the guard has stopped the tasks since this was last asked. */
    synchronized boolean hasStoppedTasks() {
        try {
            InputStream said = guard == null ? InputStream.nullInputStream() : guard.getInputStream();
            return said.available() > 0 && said.read() >= 0;
        } catch (IOException gone) {
            return false;
        }
    }

    /** In a session of its own where it can be, since shells signal the agent's whole process group. */
    private Process startGuard() throws IOException {
        List<String> words = new ArrayList<>();
        Stream.of("/usr/bin/setsid", "/bin/setsid")
                .filter(path -> new File(path).canExecute())
                .findFirst()
                .ifPresent(words::add);
        words.addAll(List.of(keepsTime ? BASH : "/bin/sh", "-c", GUARD, "dandori-guard", file.toString()));
        words.add(Launch.MARK + "=" + markPrefix);
        ProcessBuilder builder =
                new ProcessBuilder(words).directory(new File("/")).redirectError(Redirect.DISCARD);
        builder.environment().keySet().retainAll(List.of("PATH"));
        return builder.start();
    }

    /** Without the file, the next life knows that this one ended in good order. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        if (guard != null) {
            guard.destroyForcibly();
        }
        Files.deleteIfExists(file);
    }
}
