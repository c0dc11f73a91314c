package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.dandori.manager.core.output.Effect;

/** Requests to the simulated manager from those who ask again after a crash, until they hear an answer. */
final class ModelCalls {
    private static final double PAUSE = 0.3;

    private final FaultSimulation simulation;
    private final Map<Long, Open> asked = new LinkedHashMap<>();
    private final List<Open> visiting = new ArrayList<>();

    /** Someone who calls. */
    interface Party {
        boolean isAlive();

        boolean reachesManager();
    }

    private record Open(Party party, Runnable send, Consumer<Effect> answer) {}

    ModelCalls(FaultSimulation simulation) {
        this.simulation = simulation;
    }

    /** @param send tells the core something, and gives the ticket of its answer */
    void ask(Party party, LongSupplier send, Consumer<Effect> answer) {
        whenPossible(party, () -> asked.put(send.getAsLong(), new Open(party, () -> ask(party, send, answer), answer)));
    }

    /** Does something on the core's thread, and goes on once that is committed. */
    void visit(Party party, Runnable look, Runnable then) {
        whenPossible(party, () -> {
            look.run();
            simulation.wake();
            visiting.add(new Open(party, () -> visit(party, look, then), none -> then.run()));
        });
    }

    private void whenPossible(Party party, Runnable action) {
        if (party.isAlive() && party.reachesManager() && simulation.isAwake()) {
            action.run();
        } else if (party.isAlive()) {
            simulation.after(PAUSE, () -> whenPossible(party, action));
        }
    }

    /** The effects of a commit leave the manager. */
    void committed(List<Effect> effects) {
        List<Open> visited = List.copyOf(visiting);
        visiting.clear();
        visited.forEach(open -> hear(open, null));
        for (Effect effect : effects) {
            if (effect instanceof Effect.Reply reply) {
                hear(asked.remove(reply.ticket()), effect);
            } else if (effect instanceof Effect.Refuse refuse) {
                hear(asked.remove(refuse.ticket()), effect);
            }
        }
    }

    private static void hear(Open open, Effect effect) {
        if (open != null && open.party().isAlive()) {
            open.answer().accept(effect);
        }
    }

    void crashed() {
        Stream.concat(asked.values().stream(), visiting.stream()).forEach(open -> simulation.after(PAUSE, open.send()));
        asked.clear();
        visiting.clear();
    }
}
