package org.dandori.agent;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.internal.home.Home;

/**
 * How to run an agent.
 *
 * @param local it runs in the manager's process, for the account that started the domain
 * @param environment the agent's own; no task sees it
 * @param log takes one line at a time
 */
public record AgentOptions(
        Home home,
        NodeIdentity identity,
        boolean local,
        Map<String, String> environment,
        List<Function<Host, Extension>> extensions,
        Duration grace,
        Consumer<String> log) {
    /** Between SIGTERM and SIGKILL. */
    public static final Duration GRACE = Duration.ofSeconds(5);
}
