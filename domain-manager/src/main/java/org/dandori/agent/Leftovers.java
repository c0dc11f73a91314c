package org.dandori.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.agent.process.Launcher;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that tasks do not outlive their agent, since the manager will run them again elsewhere. A file lists the
 * trees that have lasted a while. A tiny shell process waits for the agent's death and kills their process groups at
 * once; the agent's next life hunts down whatever escaped that.
 */
final class Leftovers implements AutoCloseable {
    private static final String GUARD =
            "trap '' HUP INT TERM; read -r nothing; while read -r pid rest; do kill -s KILL -- \"-$pid\"; done <\"$1\"";

    private final Path file;
    private @Nullable Process guard;
    private List<String> listed = List.of();

    Leftovers(Path file, Launcher launcher, String markPrefix) throws IOException {
        this.file = file;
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
            if ((guard == null || !guard.isAlive()) && new File("/bin/sh").exists()) {
                guard = new ProcessBuilder("/bin/sh", "-c", GUARD, "dandori-guard", file.toString())
                        .directory(new File("/"))
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(Redirect.DISCARD)
                        .start();
            }
        } catch (IOException full) {
            // It is tried again at the next look, and the trees still carry their marks.
        }
    }

    /** Without the file, the next life knows that this one ended in good order. */
    @Override
    public synchronized void close() throws IOException {
        if (guard != null) {
            guard.destroyForcibly();
        }
        Files.deleteIfExists(file);
    }
}
