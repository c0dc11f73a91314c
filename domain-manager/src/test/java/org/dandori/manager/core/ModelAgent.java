package org.dandori.manager.core;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.dandori.agent.ring.RingHost;
import org.dandori.agent.ring.RingNode;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.state.JobPeaks;

/** An agent that keeps the protocol's rules, and whose tasks are timers. */
final class ModelAgent {
    final String name;
    Inventory inventory;
    final Map<Long, Tree> processes = new LinkedHashMap<>();
    private final FaultSimulation simulation;
    private final Map<Long, FromAgent.Exited> unacknowledged = new LinkedHashMap<>();
    private final Set<Long> finished = new HashSet<>();
    private final Map<Long, Double> beats = new HashMap<>();
    private FaultSimulation.Wire wire;
    private int life;
    private int ringLife;
    private long serial;
    private double registeredAt;
    private double leaseEnd;
    private double cutOffUntil;
    private double asleepUntil;
    private boolean yielding;
    private boolean current;
    private RingNode ring = new RingNode(new Neighbourhood(0));

    /** One run. */
    static final class Tree {
        final ToAgent.Start start;
        double secondsLeft;
        boolean queued;
        boolean frozen;
        boolean stopping;

        /** It waits for its files or its child. */
        boolean paused;

        ModelRun files;

        Tree(ToAgent.Start start) {
            this.start = start;
        }
    }

    ModelAgent(FaultSimulation simulation, String name, Inventory inventory) {
        this.simulation = simulation;
        this.name = name;
        this.inventory = inventory;
    }

    /** Whether the process is gaining CPU time. */
    boolean computes(Tree process) {
        double now = simulation.now;
        return !process.queued
                && !process.frozen
                && !process.paused
                && !process.stopping
                && !yielding
                && now < leaseEnd
                && now >= asleepUntil;
    }

    void live() {
        simulation.after(FaultSimulation.LEASE / 12, this::live);
        if (simulation.now < asleepUntil) {
            return;
        }
        if (wire != null && wire.open && simulation.now < Math.max(leaseEnd, registeredAt + FaultSimulation.LEASE)) {
            beat();
        } else if (simulation.now >= cutOffUntil) {
            connect();
        }
    }

    void crash() {
        hangUp();
        life++;
        if (simulation.upgrades != null) {
            simulation.upgrades.crashed(this);
        }
        processes.clear();
        leaseEnd = 0;
        if (simulation.files != null) {
            simulation.files.nodes.get(name).restart();
        }
        ring = new RingNode(new Neighbourhood(++ringLife));
    }

    /** Starts again as the first release's agent, or as today's. */
    void reinstall(boolean old) {
        crash();
        inventory = Inventories.listing(old ? List.of() : Ability.OF_THIS_BUILD, inventory);
    }

    /** Its tasks stay, frozen until it has registered again. What it knew of its ring is lost. */
    void changeBuild(double seconds) {
        hangUp();
        leaseEnd = 0;
        cutOffUntil = simulation.now + seconds;
        ring = new RingNode(new Neighbourhood(++ringLife));
    }

    boolean isConnected() {
        return current && wire.open && simulation.now >= cutOffUntil && simulation.now < leaseEnd;
    }

    void hangUp() {
        if (wire != null) {
            wire.cut();
        }
    }

    void cutOff(double seconds) {
        cutOffUntil = simulation.now + seconds;
        if (wire != null) {
            wire.silence();
        }
    }

    void sleep(double seconds) {
        cutOff(seconds);
        asleepUntil = cutOffUntil;
    }

    void setYielding(boolean value) {
        yielding = value;
        beat();
        ring.roomChanged();
    }

    /** Messages between members are lost now and then, and to or from a node that is cut off. */
    private final class Neighbourhood implements RingHost {
        private final int ofLife;

        Neighbourhood(int ofLife) {
            this.ofLife = ofLife;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public Sample sample() {
            return ModelAgent.this.sample();
        }

        @Override
        public void toManager(RingMessage message) {
            send(new FromAgent.Ring(message));
        }

        @Override
        public void toMember(RingMessage.Member member, RingMessage message, Runnable ifUnreachable) {
            ModelAgent other = simulation.agents.stream()
                    .filter(agent -> agent.name.equals(member.name()))
                    .findFirst()
                    .orElseThrow();
            after(0.002, () -> {
                if (!other.equals(ModelAgent.this) && simulation.now < Math.max(cutOffUntil, other.cutOffUntil)) {
                    ifUnreachable.run();
                } else if (simulation.calm || simulation.random.nextInt(50) > 0) {
                    other.ring.fromMember(message);
                }
            });
        }

        @Override
        public void after(double seconds, Runnable action) {
            simulation.after(seconds, () -> {
                if (ringLife == ofLife) {
                    action.run();
                }
            });
        }

        @Override
        public RingMessage.Listening listen() {
            return new RingMessage.Listening(List.of(), 1, "");
        }

        @Override
        public void stopListening() {}
    }

    private void connect() {
        hangUp();
        wire = simulation.connect(
                session -> new Event.AgentConnected(session, name, "ada"), message -> receive((ToAgent) message));
        registeredAt = simulation.now;
        current = false;
        send(new FromAgent.Register(
                "life " + life,
                inventory,
                sample(),
                List.copyOf(processes.keySet()),
                List.copyOf(unacknowledged.values()),
                null,
                simulation.upgrades == null ? null : simulation.upgrades.registering(this)));
    }

    private void beat() {
        beats.put(++serial, simulation.now);
        if (simulation.limits == null) {
            send(new FromAgent.Heartbeat(serial, sample()));
            return;
        }
        List<FromAgent.RunMemory> memory = processes.values().stream()
                .filter(process -> !process.queued && process.start.task().memory() == 0)
                .map(process -> new FromAgent.RunMemory(process.start.run(), simulation.random.nextInt(7), true))
                .toList();
        send(new FromAgent.Heartbeat(
                serial, sample().withClosure(name.equals("node1") ? LimitChecks.CLOSURE : null), null, null, memory));
    }

    private Sample sample() {
        return new Sample(0, 0, yielding, yielding ? "someone is typing" : "", false, false, false, 0);
    }

    void send(FromAgent message) {
        if (wire != null) {
            wire.toManager(new Event.AgentSaid(wire.session, message));
        }
    }

    private void receive(ToAgent message) {
        // Never a task so short that others are queued behind it, which would begin before their turn.
        if (message instanceof ToAgent.Start dropped
                && !dropped.isProbe()
                && dropped.task().work() > 1
                && !simulation.calm
                && simulation.random.nextInt(40) == 0) {
            return;
        }
        ring.fromManager(message);
        if (simulation.files != null) {
            simulation.files.nodes.get(name).receive(message);
        }
        if (message instanceof ToAgent.Registered) {
            current = true;
            leaseEnd = registeredAt + FaultSimulation.LEASE;
        } else if (message instanceof ToAgent.Renew renew && current) {
            leaseEnd = Math.max(leaseEnd, beats.get(renew.serial()) + FaultSimulation.LEASE);
        } else if (message instanceof ToAgent.Start start) {
            start(start);
        } else if (message instanceof ToAgent.Stop stop) {
            with(stop.run(), process -> stop(process, stop.save()));
        } else if (message instanceof ToAgent.Recall recall) {
            with(recall.run(), this::recall);
        } else if (message instanceof ToAgent.Freeze freeze) {
            with(freeze.run(), process -> process.frozen = true);
        } else if (message instanceof ToAgent.Thaw thaw) {
            with(thaw.run(), process -> process.frozen = false);
        } else if (message instanceof ToAgent.RunBuild order) {
            simulation.upgrades.receive(this, order);
        } else if (message instanceof ToAgent.Acknowledge acknowledge) {
            acknowledge.runs().forEach(unacknowledged::remove);
        }
    }

    private void with(long run, Consumer<Tree> action) {
        Tree process = processes.get(run);
        if (process != null) {
            action.accept(process);
        }
    }

    private void start(ToAgent.Start start) {
        if (processes.containsKey(start.run()) || finished.contains(start.run())) {
            return;
        }
        if (start.isProbe()) {
            end(new Tree(start), Ending.of(Ending.Kind.LOST, "", 0), null);
            return;
        }
        Invariants.require(
                !inventory.abilities().isEmpty() || !start.task().strict(),
                "an agent was sent a field that it does not know");
        Tree process = new Tree(start);
        process.secondsLeft = start.task().work() / inventory.speed();
        process.queued = processes.containsKey(start.after());
        processes.put(start.run(), process);
        if (!process.queued) {
            begin(process);
        }
    }

    private void begin(Tree process) {
        process.queued = false;
        simulation.invariants.began(process.start);
        if (simulation.files == null) {
            compute(process);
        } else {
            process.paused = true;
            process.files = new ModelRun(simulation.files, this, process);
            process.files.prepare();
        }
    }

    /** Its files are ready. */
    void proceed(Tree process) {
        process.paused = false;
        compute(process);
    }

    private void compute(Tree process) {
        double slice = computes(process) ? Math.min(process.secondsLeft, 2) : 2;
        simulation.after(slice, () -> {
            if (!process.equals(processes.get(process.start.run())) || process.stopping) {
                return;
            }
            process.secondsLeft -= computes(process) ? slice : 0;
            if (process.secondsLeft > 0) {
                compute(process);
            } else {
                end(process, simulation.endingOf(process.start), null);
            }
        });
    }

    private void stop(Tree process, boolean save) {
        if (process.queued) {
            recall(process);
        } else if (!process.stopping) {
            process.stopping = true;
            simulation.after(simulation.random.nextDouble(), () -> {
                if (process.equals(processes.get(process.start.run()))) {
                    end(
                            process,
                            Ending.of(save ? Ending.Kind.SAVED : Ending.Kind.STOPPED, "", 1),
                            save ? new SavedState("state", 1, false, 1) : null);
                }
            });
        }
    }

    private void recall(Tree process) {
        if (process.queued) {
            end(process, Ending.of(Ending.Kind.RECALLED, "", 0), null);
        }
    }

    private void end(Tree process, Ending ending, SavedState saved) {
        if (process.files == null) {
            end(process, ending, saved, List.of());
        } else {
            process.paused = true;
            process.files.conclude(ending);
        }
    }

    void end(Tree process, Ending ending, SavedState saved, List<FileEntry> outputs) {
        long run = process.start.run();
        processes.remove(run);
        finished.add(run);
        boolean tooLarge = simulation.failureRules
                && ending.kind() == Ending.Kind.DONE
                && process.start.task().memory() == 1;
        // Sizes here are a few bytes, so with any peak that counts a task is expected to fill its node.
        Ending measured = !simulation.failureRules
                ? ending
                : new Ending(
                        tooLarge ? Ending.Kind.FAILED : ending.kind(),
                        ending.exit(),
                        ending.signal(),
                        ending.message(),
                        ending.seconds(),
                        ending.cpuSeconds(),
                        run % 5 == 0 ? JobPeaks.LEAST : 0,
                        0,
                        0,
                        "",
                        tooLarge,
                        "",
                        "");
        FromAgent.Exited exit = new FromAgent.Exited(run, measured, saved, outputs);
        unacknowledged.put(run, exit);
        send(exit);
        for (Tree next : List.copyOf(processes.values())) {
            if (next.queued && next.start.after() == run) {
                if (process.queued) {
                    recall(next);
                } else {
                    begin(next);
                }
            }
        }
    }
}
