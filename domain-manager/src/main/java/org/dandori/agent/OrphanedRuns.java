package org.dandori.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.Guard;
import org.dandori.agent.process.Launcher;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that tasks do not run on without their agent, since the manager will run them again elsewhere. A tiny shell
 * process, the guard, kills them when the agent dies, and stops them when the agent itself stands still until its lease
 * is out. It knows them by their mark, and by a file that lists the trees that have lasted a while. The agent's next
 * life hunts down whatever escaped that.
 */
final class OrphanedRuns implements AutoCloseable {
    private final Path file;
    private final String markPrefix;

    private final Launcher launcher;
    private final boolean keepsTime = Guard.keepsTime();

    private @Nullable Process guard;
    private Guard.@Nullable HandedGuard inherited;
    private List<String> listed = List.of();
    private AgentLease.@Nullable Term told;
    private boolean closed;

    /** @param handed null unless the processes are the last build's, and go on */
    OrphanedRuns(Path file, Launcher launcher, String markPrefix, @Nullable Notes handed) throws IOException {
        this.file = file;
        this.launcher = launcher;
        this.markPrefix = markPrefix;
        if (handed != null) {
            inherited = handed.find(Guard.HandedGuard.class).orElse(null);
            listed = Files.readAllLines(file);
            return;
        }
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
                guard = Guard.start(launcher, file, markPrefix);
            }
            // Rounded up, so that a healthy agent comes first, and still well within the manager's margin.
            String limit = term == null || !keepsTime ? "" : Long.toString((long) term.secondsLeft() + 1);
            guard.getOutputStream().write((limit + "\n").getBytes(UTF_8));
            guard.getOutputStream().flush();
            told = term;
            dismissInherited();
        } catch (IOException failed) {
            // It is tried again at the next look.
        }
    }

    private void dismissInherited() {
        if (inherited != null) {
            inherited.dismiss();
            inherited = null;
        }
    }

    /** The tasks must be frozen. */
    synchronized void handOver(Notes notes, Handover handover) {
        watchOver(null);
        Guard.HandedGuard handed = guard != null ? Guard.HandedGuard.of(guard) : inherited;
        if (handed != null) {
            notes.put(handed);
            handed.input().forEach(handover::keepOpen);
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

    /** Without the file, the next life knows that this one ended in good order. */
    @Override
    public synchronized void close() throws IOException {
        closed = true;
        dismissInherited();
        if (guard != null) {
            guard.destroyForcibly();
        }
        Files.deleteIfExists(file);
    }
}
