package org.dandori.remote.ssh;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/** Makes an agent leave, for its supervisor to start a newer one, once that costs no task any work. */
public final class AgentUpgrade implements Extension {
    /** Names the file that says a newer agent is installed. */
    static final String PROPERTY = "dandori.upgrade";

    private static final long LOOK_MILLIS = 2_000;

    private final Set<Long> runs = ConcurrentHashMap.newKeySet();
    private final Thread watcher;
    private volatile boolean worked;

    private AgentUpgrade(Path mark, Thread agent) {
        watcher = Threads.create("upgrade", () -> watch(mark, agent));
    }

    /**
     * Empty where nothing would start the agent again.
     *
     * @param agent leaves the domain when interrupted
     */
    public static Optional<AgentUpgrade> of(Thread agent) {
        Optional<AgentUpgrade> upgrade =
                Optional.ofNullable(System.getProperty(PROPERTY)).map(file -> new AgentUpgrade(Path.of(file), agent));
        upgrade.ifPresent(each -> each.watcher.start());
        return upgrade;
    }

    // A whole interval without work, so that the gap between two tasks does not count.
    private void watch(Path mark, Thread agent) {
        try {
            do {
                worked = !runs.isEmpty();
                Thread.sleep(LOOK_MILLIS);
            } while (!Files.exists(mark) || worked || !runs.isEmpty());
            agent.interrupt();
        } catch (InterruptedException e) {
            // The agent is leaving anyway.
        }
    }

    @Override
    public void receive(ToAgent message) {
        if (message instanceof ToAgent.Start) {
            worked = true;
        }
    }

    @Override
    public @Nullable Workspace prepare(Assignment run) {
        runs.add(run.start().run());
        return null;
    }

    @Override
    public @Nullable Workspace takeOver(Assignment run, Notes notes) {
        return prepare(run);
    }

    @Override
    public void forget(Assignment run) {
        runs.remove(run.start().run());
    }

    @Override
    public void close() {
        watcher.interrupt();
    }
}
