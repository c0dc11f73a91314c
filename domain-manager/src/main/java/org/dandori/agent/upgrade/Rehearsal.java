package org.dandori.agent.upgrade;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.dandori.agent.process.Launcher;
import org.dandori.agent.process.SystemPrograms;
import org.dandori.internal.json.Json;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.remote.install.Build;

/** What a build prints once it has shown, in a process of its own, that it starts on a node and reaches the manager. */
public record Rehearsal(String build, List<String> classPath) {
    public static final String OPTION = "--rehearse";
    private static final int MOST_TRIES = 4;

    /** In the build that is tried. It touches nothing of the agent that runs. */
    public static Rehearsal perform(Credential node) throws IOException {
        Launcher.warmUp();
        reachManager(node);
        Build running = Build.running();
        return new Rehearsal(
                running.id(), running.paths().stream().map(Path::toString).toList());
    }

    /**
     * This process has the tasks' low share of a busy CPU, so loading the ciphers can outlast the manager's patience with
     * a handshake. The next try finds them loaded.
     */
    private static void reachManager(Credential node) throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                Client.connect(node).close();
                return;
            } catch (IOException broken) {
                if (tries == MOST_TRIES) {
                    throw broken;
                }
            }
        }
    }

    /** @param command starts the other build as this node's agent */
    static Rehearsal of(List<String> command, Duration limit) throws IOException {
        List<String> arguments = new ArrayList<>(command.subList(1, command.size()));
        arguments.add(OPTION);
        SystemPrograms.Printed printed = SystemPrograms.run(limit, command.get(0), arguments);
        String last = printed.output().lines().reduce("", (before, line) -> line);
        if (printed.status() == 0 && last.startsWith("{")) {
            return Json.read(last, Rehearsal.class);
        }
        String said = printed.errors()
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("\t") && !line.startsWith("Picked up "))
                .reduce("", (before, line) -> line);
        throw new IOException("the new build does not start there: "
                + (said.isEmpty() ? "it ended with status " + printed.status() : Printable.shorten(said, 300)));
    }
}
