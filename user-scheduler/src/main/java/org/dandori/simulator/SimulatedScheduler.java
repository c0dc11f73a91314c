package org.dandori.simulator;

import java.util.Comparator;
import java.util.List;
import org.dandori.engine.Engine;
import org.dandori.engine.PolicyFailure;
import org.dandori.engine.Setup;
import org.dandori.estimates.History;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.policy.Budget;
import org.dandori.policy.Estimates;
import org.dandori.policy.Policy;

/** One user's real engine. The clock stands still while its policies think. */
final class SimulatedScheduler implements Setup, AutoCloseable {
    static final String NAME = "simulator";
    /** A live call takes about this long, which keeps a policy that always wants another from stopping time. */
    private static final double SHORTEST_PAUSE = 0.05;

    private static final int IDLE_CALLS = 20_000;

    private final Trial trial;
    private final Simulation simulation;
    private final History history = new History();
    private final Engine engine;
    private final long session;
    private boolean told;
    private double wakeAt = Double.POSITIVE_INFINITY;
    private long nanos;
    private int idleCalls;

    SimulatedScheduler(String user, Trial trial, Simulation simulation) {
        this.trial = trial;
        this.simulation = simulation;
        engine = new Engine(this);
        session = simulation.manager.connectScheduler(user, this::receive);
        simulation.manager.say(session, new FromScheduler.Attach(NAME));
    }

    private void receive(ToScheduler message) {
        told = true;
        engine.accept(message instanceof ToScheduler.View view ? completed(view) : message);
    }

    /** Puts the nodes in the order that {@code plan} has them in, which decides ties, and adds the files' travels. */
    private ToScheduler.View completed(ToScheduler.View view) {
        List<ToScheduler.NodeView> nodes = view.nodes().stream()
                .sorted(Comparator.comparingInt(
                        node -> simulation.place(node.node().name())))
                .toList();
        List<ToScheduler.JobDelta> jobs = view.jobs().stream()
                .map(delta -> new ToScheduler.JobDelta(
                        delta.job(),
                        delta.spec(),
                        delta.policy(),
                        delta.added(),
                        delta.updates(),
                        delta.bars(),
                        simulation.job(delta.job()).takeFileNews(),
                        delta.asked(),
                        delta.ended()))
                .toList();
        return new ToScheduler.View(view.version(), view.now(), nodes, view.gone(), jobs, view.more());
    }

    double wakeAt() {
        return told ? simulation.clock.now() : wakeAt;
    }

    void work() {
        double now = simulation.clock.now();
        if (wakeAt() > now) {
            return;
        }
        idleCalls = told || !simulation.isIdle() ? 0 : idleCalls + 1;
        if (idleCalls > IDLE_CALLS) {
            throw new PolicyFailure("the policy asked to be called " + IDLE_CALLS + " times, and started nothing");
        }
        told = false;
        for (Engine.Turn turn : engine.due(now)) {
            long began = System.nanoTime();
            List<FromScheduler> messages = turn.run();
            nanos += System.nanoTime() - began;
            if (engine.finished(turn)) {
                messages.forEach(this::send);
            }
        }
        engine.seen().ifPresent(this::send);
        wakeAt = Math.max(engine.wakeAt(), now + SHORTEST_PAUSE);
    }

    private void send(FromScheduler message) {
        if (message instanceof FromScheduler.PolicyReport report
                && !report.problem().isEmpty()) {
            throw new PolicyFailure(report.problem());
        } else if (message instanceof FromScheduler.Replicate replicate) {
            simulation.job(replicate.job()).replicate(replicate.replicas());
            return;
        } else if (message instanceof FromScheduler.Plan plan) {
            simulation.job(plan.job()).follow(plan);
        }
        simulation.manager.say(session, message);
    }

    double planningSeconds() {
        return nanos / 1e9;
    }

    @Override
    public String defaultPolicy() {
        return trial.policy();
    }

    @Override
    public Policy load(String policy) {
        return trial.loader().apply(policy);
    }

    @Override
    public Budget budget(double jobSeconds) {
        return trial.budget().get();
    }

    @Override
    public long seed(String job) {
        return simulation.job(job).seed;
    }

    @Override
    public Estimates stated() {
        return simulation.world.stated();
    }

    @Override
    public History history() {
        return history;
    }

    @Override
    public boolean guessesWork(String job) {
        return simulation.job(job).hidesWork();
    }

    @Override
    public boolean predicts() {
        return false;
    }

    @Override
    public void close() {
        engine.close();
    }
}
