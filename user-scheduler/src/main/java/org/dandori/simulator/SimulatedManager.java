package org.dandori.simulator;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.Domain;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.table.Task;

/** The real core behind connections that lose nothing and take no time. Nothing is stored. */
final class SimulatedManager {
    static final String ADMIN = "simulator";

    private final Clock clock;
    private final Domain core;
    private final Map<Long, Consumer<ToAgent>> agents = new HashMap<>();
    private final Map<Long, Consumer<ToScheduler>> schedulers = new HashMap<>();
    private final Map<Long, Consumer<Object>> waiting = new HashMap<>();
    private final Consumer<Effect> otherEffects;
    private long serial;
    private long messages;
    private boolean stirred;
    private double wakeAt = Double.POSITIVE_INFINITY;

    SimulatedManager(Clock clock, Consumer<Effect> otherEffects) {
        this.clock = clock;
        this.otherEffects = otherEffects;
        core = new Domain(StoredDomain.EMPTY, ADMIN, clock.now());
        core.trustConnections();
    }

    long connectAgent(String node, Consumer<ToAgent> agent) {
        agents.put(++serial, agent);
        handle(new Event.AgentConnected(serial, node, ADMIN));
        return serial;
    }

    long connectScheduler(String user, Consumer<ToScheduler> scheduler) {
        schedulers.put(++serial, scheduler);
        handle(new Event.SchedulerConnected(serial, user));
        return serial;
    }

    void disconnect(long session) {
        agents.remove(session);
        handle(new Event.Disconnected(session));
    }

    void say(long session, FromAgent message) {
        messages++;
        handle(new Event.AgentSaid(session, message));
    }

    void say(long session, FromScheduler message) {
        messages++;
        handle(new Event.SchedulerSaid(session, message));
    }

    /** As the admin. A refusal is an {@link InputException}. */
    void ask(Request<?> request, Consumer<Object> reply) {
        waiting.put(++serial, reply);
        handle(new Event.Asked(serial, new Caller.OfUser(ADMIN), request));
    }

    void ask(Request<?> request) {
        ask(request, reply -> {});
    }

    void submit(String user, JobSpec spec, List<Task> tasks, Consumer<String> accepted) {
        waiting.put(++serial, reply -> accepted.accept(((Submission.Submitted) reply).job()));
        handle(new Event.Submitted(serial, user, user + serial, spec, JobGraph.of(tasks), List.of(), List.of()));
    }

    private void handle(Event event) {
        stirred = true;
        core.handle(clock.now(), event);
    }

    double wakeAt() {
        return stirred ? clock.now() : wakeAt;
    }

    long messages() {
        return messages;
    }

    /** Lets the core act on what it has been told, and delivers what it says. */
    void advance() {
        stirred = false;
        Outcome outcome = core.advance(clock.now());
        wakeAt = outcome.wakeAt();
        // Replies go first, so that a job is known by its id before anything is said of it.
        for (Effect effect : outcome.effects()) {
            if (effect instanceof Effect.Reply reply) {
                requireNonNull(waiting.remove(reply.ticket())).accept(reply.value());
            }
        }
        outcome.effects().forEach(this::deliver);
    }

    private void deliver(Effect effect) {
        if (effect instanceof Effect.TellAgent tell) {
            agents.getOrDefault(tell.session(), message -> {}).accept(tell.message());
        } else if (effect instanceof Effect.TellScheduler tell) {
            requireNonNull(schedulers.get(tell.session())).accept(tell.message());
        } else if (effect instanceof Effect.Refuse refuse) {
            throw new InputException(refuse.refusal().message());
        } else if (effect instanceof Effect.Close close) {
            throw new IllegalStateException("the manager hung up: " + close.reason());
        } else {
            otherEffects.accept(effect);
        }
    }
}
