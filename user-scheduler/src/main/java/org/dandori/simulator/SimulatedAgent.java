package org.dandori.simulator;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.dandori.internal.gpu.GpuDevice;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.policy.Node;
import org.jspecify.annotations.Nullable;

/** A machine and its agent, speaking the real protocol. A task is a length of time, which passes while it may run. */
final class SimulatedAgent {
    private final RunConditions.Machine machine;
    private final Simulation simulation;
    private final Clock clock;
    private final Map<Long, Run> runs = new LinkedHashMap<>();
    private OwnerRules rules = OwnerRules.DEFAULTS;
    private long session;
    private int lives;
    private long heartbeats;
    // Incidents may overlap, so each kind is counted.
    private int failures;
    private int owners;
    private int drains;
    private int quietSpells;
    private boolean yielding;
    private double slowness = 1;

    /** Null until it first joins. */
    @Nullable
    SimulatedRing ring;

    private enum Stage {
        QUEUED,
        FETCHING,
        COMPUTING
    }

    private static final class Run {
        final ToAgent.Start order;
        final SimulatedJob job;
        Stage stage = Stage.QUEUED;
        boolean frozen;
        double frozenSince;
        final List<Span.Freeze> freezes = new ArrayList<>(0);
        double granted;
        double computing;
        /** Seconds that the whole task takes here at full pace, and the part of it that is still to do. */
        double length;

        double left = 1;
        double ran;
        double since;
        double pace;
        int alarm;

        Run(ToAgent.Start order, SimulatedJob job) {
            this.order = order;
            this.job = job;
        }
    }

    SimulatedAgent(RunConditions.Machine machine, Simulation simulation) {
        this.machine = machine;
        this.simulation = simulation;
        this.clock = simulation.clock;
    }

    private String name() {
        return machine.node().name();
    }

    void join() {
        connect();
        machine.incidents().forEach(incidents -> await(incidents.iterator()));
    }

    private void connect() {
        Node node = machine.node();
        Inventory inventory = new Inventory(
                node.name(),
                node.arch(),
                node.os(),
                node.capacity().cpus(),
                node.capacity().memory(),
                node.gpus().size(),
                node.speed(),
                node.group(),
                node.labels(),
                Accept.EVERYONE_AS_ME,
                machine.incidents().isEmpty(),
                false,
                true,
                "",
                List.of(),
                "",
                Ability.OF_THIS_BUILD,
                node.gpus().stream().map(GpuDevice::of).toList(),
                "",
                new ContainerRuntimes(node.containers(), List.of()));
        ring = new SimulatedRing(name(), simulation, this::sample, this::say);
        session = simulation.manager.connectAgent(name(), this::receive);
        say(new FromAgent.Register("life " + ++lives, inventory, sample(), List.of(), List.of()));
    }

    private Sample sample() {
        return new Sample(
                machine.node().load(),
                machine.node().capacity().memory(),
                owners > 0,
                yielding ? "its owner is at it" : "",
                false,
                false,
                false,
                0);
    }

    private void say(FromAgent message) {
        if (failures == 0) {
            simulation.manager.say(session, message);
        }
    }

    private void receive(ToAgent message) {
        Objects.requireNonNull(ring).node.fromManager(message);
        if (message instanceof ToAgent.Start start) {
            accept(start);
        } else if (message instanceof ToAgent.Registered registered) {
            rules = registered.rules();
        } else if (message instanceof ToAgent.Configure configure) {
            rules = configure.rules();
        } else if (message instanceof ToAgent.Stop stop) {
            with(stop.run(), run -> stop(run, stop.save()));
        } else if (message instanceof ToAgent.Recall recall) {
            with(recall.run(), this::recall);
        } else if (message instanceof ToAgent.Freeze freeze) {
            with(freeze.run(), run -> freeze(run, true));
        } else if (message instanceof ToAgent.Thaw thaw) {
            with(thaw.run(), run -> freeze(run, false));
        }
    }

    private void with(long number, Consumer<Run> action) {
        Run run = runs.get(number);
        if (run != null) {
            action.accept(run);
        }
    }

    private void accept(ToAgent.Start order) {
        Run run = new Run(order, simulation.job(order.job()));
        if (runs.putIfAbsent(order.run(), run) != null) {
            return;
        }
        if (!runs.containsKey(order.after())) {
            begin(run);
        } else if (simulation.transfers.prefetches()) {
            simulation.transfers.bring(run.job.inputs(order.task()), name(), () -> {});
        }
    }

    private void begin(Run run) {
        simulation.progress(1);
        run.job.started();
        run.stage = Stage.FETCHING;
        run.granted = clock.elapsed();
        simulation.transfers.bring(
                run.job.inputs(run.order.task()), name(), () -> with(run.order.run(), this::compute));
    }

    private void compute(Run run) {
        run.stage = Stage.COMPUTING;
        run.computing = clock.elapsed();
        run.length = length(run, run.order.gpus());
        // Ranks wait for each other, so the slowest sets the pace.
        for (ToAgent.Peer peer : run.order.peers()) {
            run.length = Math.max(run.length, simulation.agent(peer.node()).length(run, List.of()));
        }
        run.left = run.job.left(run.order.saved());
        retime(run);
        checkpointLater(run);
    }

    private void checkpointLater(Run run) {
        double every = run.order.task().checkpointEvery();
        clock.after(
                every > 0 ? every : Double.POSITIVE_INFINITY,
                () -> with(run.order.run(), live -> {
                    retime(live);
                    say(new FromAgent.Checkpointed(live.order.run(), live.job.save(live.order, live.left, live.ran)));
                    checkpointLater(live);
                }));
    }

    private double length(Run run, List<Integer> gpus) {
        return run.job.seconds(run.order.task(), machine.node().onGpus(gpus)) / machine.pace();
    }

    /** Books the progress made so far, and sets the run's end by the pace from now on. */
    private void retime(Run run) {
        if (run.stage != Stage.COMPUTING) {
            return;
        }
        if (run.pace > 0 && run.length > 0) {
            run.ran += clock.now() - run.since;
            run.left = Math.max(0, run.left - (clock.now() - run.since) * run.pace / run.length);
        }
        run.since = clock.now();
        run.pace = run.frozen || yielding ? 0 : 1 / slowness;
        int alarm = ++run.alarm;
        if (run.pace > 0) {
            double seconds = run.left * run.length / run.pace;
            double timeout = run.order.task().timeout();
            boolean late = timeout > 0 && run.ran + seconds > timeout;
            double wait = late ? timeout - run.ran : seconds;
            clock.after(wait, () -> {
                if (run.alarm == alarm) {
                    run.ran += wait;
                    finish(run, late);
                }
            });
        }
    }

    private void finish(Run run, boolean late) {
        if (late) {
            end(run, Ending.of(Ending.Kind.FAILED, "it passed its timeout", run.ran), null, Span.Outcome.FAILED);
            return;
        }
        if (run.order.rank() == 0) {
            run.job.succeeded(run.order.task(), name());
        }
        end(run, Ending.exited(0, run.ran), null, Span.Outcome.DONE);
    }

    private void freeze(Run run, boolean frozen) {
        setFrozen(run, frozen);
        retime(run);
    }

    private void setFrozen(Run run, boolean frozen) {
        if (frozen && !run.frozen) {
            run.frozenSince = clock.elapsed();
        } else if (run.frozen && !frozen) {
            run.freezes.add(new Span.Freeze(run.frozenSince, clock.elapsed()));
        }
        run.frozen = frozen;
    }

    private void stop(Run run, boolean save) {
        if (run.stage == Stage.QUEUED) {
            recall(run);
            return;
        }
        retime(run);
        if (save && run.stage == Stage.COMPUTING) {
            end(
                    run,
                    Ending.of(Ending.Kind.SAVED, "", run.ran),
                    run.job.save(run.order, run.left, run.ran),
                    Span.Outcome.SAVED);
        } else {
            end(run, Ending.of(Ending.Kind.STOPPED, "", run.ran), null, Span.Outcome.LOST);
        }
    }

    private void recall(Run run) {
        if (run.stage == Stage.QUEUED) {
            runs.remove(run.order.run());
            say(FromAgent.Exited.of(run.order.run(), Ending.of(Ending.Kind.RECALLED, "", 0)));
            queuedAfter(run).forEach(this::recall);
        }
    }

    private List<Run> queuedAfter(Run run) {
        return runs.values().stream()
                .filter(next -> next.stage == Stage.QUEUED && next.order.after() == run.order.run())
                .toList();
    }

    private void end(Run run, Ending ending, @Nullable SavedState saved, Span.Outcome outcome) {
        leave(run, outcome);
        say(new FromAgent.Exited(run.order.run(), ending, saved, List.of()));
        queuedAfter(run).forEach(this::begin);
    }

    private void leave(Run run, Span.Outcome outcome) {
        runs.remove(run.order.run());
        run.alarm++;
        if (run.stage != Stage.QUEUED) {
            setFrozen(run, false);
            simulation.progress(-1);
            simulation.record(new Span(
                    run.job.name,
                    run.order.task().id(),
                    run.order.task().kind(),
                    name(),
                    run.order.cpus(),
                    run.granted,
                    run.stage == Stage.COMPUTING ? run.computing : clock.elapsed(),
                    clock.elapsed(),
                    outcome,
                    run.order.gpus().stream()
                            .map(place -> machine.node().gpus().get(place).model())
                            .toList(),
                    List.copyOf(run.freezes)));
        }
    }

    private void await(Iterator<RunConditions.Incident> incidents) {
        if (incidents.hasNext()) {
            RunConditions.Incident incident = incidents.next();
            clock.after(incident.at() - clock.elapsed(), () -> {
                befall(incident, 1);
                clock.after(incident.at() + incident.seconds() - clock.elapsed(), () -> befall(incident, -1));
                await(incidents);
            });
        }
    }

    /** @param step 1 as the incident begins, and -1 as it ends */
    private void befall(RunConditions.Incident incident, int step) {
        switch (incident.kind()) {
            case FAIL -> fail(step);
            case OWNER -> own(step);
            case SLOW -> {
                slowness *= Math.pow(incident.factor(), step);
                runs.values().forEach(this::retime);
            }
            case DRAIN -> {
                drains += step;
                if (drains == Math.max(0, step)) {
                    simulation.manager.ask(
                            step > 0
                                    ? new DomainRequest.DrainNode(name(), false)
                                    : new DomainRequest.ResumeNode(name()));
                }
            }
        }
    }

    private void fail(int step) {
        failures += step;
        if (failures == 0) {
            connect();
        } else if (failures == 1 && step > 0) {
            List.copyOf(runs.values()).forEach(run -> leave(run, Span.Outcome.LOST));
            simulation.transfers.forget(name());
            simulation.manager.disconnect(session);
            Objects.requireNonNull(ring).alive = false;
        }
    }

    private void own(int step) {
        owners += step;
        int spell = ++quietSpells;
        if (owners > 0) {
            setYielding(true);
        } else {
            clock.after(Objects.requireNonNullElse(rules.resumeAfter(), 0.0), () -> {
                if (spell == quietSpells) {
                    setYielding(false);
                }
            });
        }
    }

    private void setYielding(boolean value) {
        yielding = value;
        runs.values().forEach(this::retime);
        say(new FromAgent.Heartbeat(++heartbeats, sample()));
        Objects.requireNonNull(ring).node.roomChanged();
    }
}
