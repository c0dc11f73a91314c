package org.dandori.agent;

import java.io.IOException;
import java.util.List;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.handover.Handover;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.upgrade.Arrival;
import org.dandori.agent.upgrade.Upgrader;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;

/** Collects the notes of an agent's parts for its next build, and gives them back to the parts of that build. */
record AgentHandover(PreparedMachine node, Journal journal, ManagerConnection connection) implements Upgrader.Tasks {
    /**
     * @param life stays, so that the manager takes the runs to go on
     * @param exits those that are not acknowledged, which a full disk may have kept out of the journal's file
     */
    record HandedAgent(String life, Sample sample, OwnerRules rules, List<FromAgent.Exited> exits) {}

    @Override
    public String lastingObstacle() {
        return connection.runs().lastingObstacle();
    }

    @Override
    public String handOver(Handover handover, Upgrader.Replacement replacement) throws IOException {
        return connection.handOver(handover, runs -> {
            Notes notes = Notes.empty();
            Timekeeper watcher = connection.watcher();
            notes.put(new HandedAgent(connection.life(), watcher.sample(), watcher.rules(), journal.all()));
            node.leftovers().handOver(notes, handover);
            node.facilities().gpus().handOver(notes);
            replacement.run(notes, runs);
        });
    }

    /** Before any of the agent's threads has started. */
    void takeOver(Arrival arrival) throws IOException, InterruptedException {
        HandedAgent handed = arrival.agent().get(HandedAgent.class);
        connection.continueLife(handed.life());
        connection.watcher().continueFrom(handed.sample(), handed.rules());
        handed.exits().forEach(journal::add);
        try {
            for (Notes run : arrival.runs()) {
                connection.runs().takeOver(run);
            }
        } catch (RunException refused) {
            throw new IOException(refused.getMessage(), refused);
        }
        if (node.inventory().gpus() > 0) {
            // The first look took the runs' processes for someone else's.
            node.facilities().gpus().look(0);
        }
    }
}
