package org.dandori.ssh;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Workspace;
import org.dandori.internal.protocol.ToAgent;
import org.jspecify.annotations.Nullable;

/** Makes an agent leave, for its supervisor to start a newer one, once that costs no task any work. */
public final class Succession implements Extension {
    /** Names the file that says a newer agent is installed. */
    static final String PROPERTY = "dandori.upgrade";

    private final Path mark;
    private final Thread agent;
    private final Set<Long> runs = ConcurrentHashMap.newKeySet();
    private boolean quietSinceLastBeat;
    private boolean told;

    private Succession(Path mark, Thread agent) {
        this.mark = mark;
        this.agent = agent;
    }

    /**
     * Empty where nothing would start the agent again.
     *
     * @param agent leaves the domain when interrupted
     */
    public static Optional<Succession> of(Thread agent) {
        return Optional.ofNullable(System.getProperty(PROPERTY)).map(file -> new Succession(Path.of(file), agent));
    }

    @Override
    public void receive(ToAgent message) {
        if (message instanceof ToAgent.Start) {
            quietSinceLastBeat = false;
        } else if (message instanceof ToAgent.Renew && !told) {
            // A whole heartbeat without work, so that the gap between two tasks does not count.
            told = quietSinceLastBeat && runs.isEmpty() && Files.exists(mark);
            quietSinceLastBeat = runs.isEmpty();
            if (told) {
                agent.interrupt();
            }
        }
    }

    @Override
    public @Nullable Workspace prepare(Assignment run) {
        runs.add(run.start().run());
        return null;
    }

    @Override
    public void forget(Assignment run) {
        runs.remove(run.start().run());
    }
}
