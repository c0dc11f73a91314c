package org.dandori.simulator;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.dandori.agent.ring.RingHost;
import org.dandori.agent.ring.RingNode;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.node.Sample;

/** Gives the real ring logic of one node its virtual clock and neighbours. */
final class SimulatedRing implements RingHost {
    /** From one member to the next. */
    private static final double HOP = 0.002;

    final RingNode node = new RingNode(this);
    private final String name;
    private final Simulation simulation;
    private final Supplier<Sample> sample;
    private final Consumer<FromAgent> manager;

    /** False once its machine has failed; the next life has a ring of its own. */
    boolean alive = true;

    SimulatedRing(String name, Simulation simulation, Supplier<Sample> sample, Consumer<FromAgent> manager) {
        this.name = name;
        this.simulation = simulation;
        this.sample = sample;
        this.manager = manager;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Sample sample() {
        return sample.get();
    }

    @Override
    public void toManager(RingMessage message) {
        manager.accept(new FromAgent.Ring(message));
    }

    @Override
    public void toMember(RingMessage.Member member, RingMessage message, Runnable ifUnreachable) {
        after(HOP, () -> {
            SimulatedRing other = simulation.agent(member.name()).ring;
            if (other != null && other.alive) {
                other.node.fromMember(message);
            } else {
                ifUnreachable.run();
            }
        });
    }

    @Override
    public void after(double seconds, Runnable action) {
        simulation.clock.after(seconds, () -> {
            if (alive) {
                action.run();
            }
        });
    }

    @Override
    public RingMessage.Listening listen() {
        return new RingMessage.Listening(List.of(), 1, "");
    }

    @Override
    public void stopListening() {
        // There is no port to close.
    }
}
