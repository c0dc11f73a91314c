package org.dandori.manager.core.state;

import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Outcome;

/** The changes and effects since the last commit. */
public final class PendingOutcome {
    private List<Change> changes = new ArrayList<>();
    private List<Effect> effects = new ArrayList<>();
    List<Row> marked = new ArrayList<>();

    public void add(Change change) {
        changes.add(change);
    }

    public void add(Effect effect) {
        effects.add(effect);
    }

    public void addFirst(Effect effect) {
        effects.add(0, effect);
    }

    public void reply(long ticket, Object value) {
        effects.add(new Effect.Reply(ticket, value));
    }

    /** Dropped while the node is away: its next registration repeats what it needs. */
    public void tell(NodeEntry node, ToAgent message) {
        if (node.up()) {
            effects.add(new Effect.TellAgent(node.session, message));
        }
    }

    /** Whether the request that has just been handled must come again, once its job is loaded. */
    public boolean awaitsLoad(long ticket) {
        return !effects.isEmpty()
                && effects.get(effects.size() - 1) instanceof Effect.Load load
                && load.ticket() == ticket;
    }

    public List<Row> markedRows() {
        return marked;
    }

    public Outcome take(double wakeAt) {
        marked.stream().filter(Row::unmark).forEach(row -> changes.add(row.toChange()));
        Outcome outcome = new Outcome(changes, effects, wakeAt);
        changes = new ArrayList<>();
        effects = new ArrayList<>();
        marked = new ArrayList<>();
        return outcome;
    }
}
