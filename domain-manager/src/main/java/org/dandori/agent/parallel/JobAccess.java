package org.dandori.agent.parallel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.TaskToken;
import org.jspecify.annotations.Nullable;

/** Gives each task its credential, a way to the manager, and the {@code dandori} command. */
public final class JobAccess implements Extension {
    private final Host host;
    private final String mainClass;
    private @Nullable Parts parts;
    private boolean closed;

    private record Parts(TaskSocket relay, String socket, String pathPrefix, String library) {}

    /** @param mainClass of the {@code dandori} command */
    public JobAccess(Host host, String mainClass) {
        this.host = host;
        this.mainClass = mainClass;
        Threads.start("task-access", this::warmUp);
    }

    /** So that the first task waits neither for these files nor for the JDK's cryptography to load. */
    private void warmUp() {
        TaskToken.derive("", "", "", 0);
        try {
            parts();
        } catch (RunException failed) {
            host.note(String.valueOf(failed.getMessage()));
        }
    }

    @Override
    public void addVariables(Assignment run, Map<String, String> variables) throws RunException {
        Parts own = parts();
        variables.put(TaskVariables.SOCKET, own.socket());
        variables.put(TaskVariables.TOKEN, token(host, run));
        variables.put(TaskVariables.CLASS_PATH, own.library());
        variables.put("PATH", own.pathPrefix() + variables.get("PATH"));
    }

    /** The {@code dandori} command of tasks, which is there once a run has been given its variables. */
    public static Path command(Host host) {
        return host.folder("tools").resolve("bin/dandori");
    }

    /** The socket must be there again before the run is thawed. */
    @Override
    public @Nullable Workspace takeOver(Assignment run, Notes notes) throws RunException {
        parts();
        return null;
    }

    public static String token(Host host, Assignment run) {
        Credential node = host.credential();
        return TaskToken.derive(
                node.token(), node.node(), run.start().job(), run.start().run());
    }

    private synchronized Parts parts() throws RunException {
        if (closed) {
            throw new RunException(Ending.Kind.ABANDONED, "the agent is stopping");
        }
        if (parts == null) {
            try {
                Path folder = host.folder("tools");
                boolean open = Files.getPosixFilePermissions(folder).contains(PosixFilePermission.OTHERS_EXECUTE);
                if (!host.hasTakenOver()) {
                    TaskTools.removeCopies(folder);
                }
                TaskTools tools = TaskTools.install(folder, System.getProperty("java.class.path"), mainClass, open);
                TaskSocket relay = new TaskSocket(host, Home.shortEnough(folder.resolve("tasks.sock")), open);
                parts = new Parts(
                        relay,
                        relay.file().toString(),
                        tools.programs() + ":",
                        tools.library().toString());
            } catch (IOException | UncheckedIOException failed) {
                throw new RunException(
                        Ending.Kind.NODE_FAULT, "the agent cannot set up the dandori command for tasks: " + failed);
            }
        }
        return parts;
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (parts != null) {
                parts.relay().close();
            }
        } catch (IOException failed) {
            host.note("the tasks' socket could not be removed: " + failed);
        }
    }
}
