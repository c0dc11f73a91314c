package org.dandori.manager.core;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.limits.DiskLimit;
import org.dandori.manager.core.output.Outcome;
import org.dandori.manager.core.slurm.SlurmRequests;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** The core. One thread at a time may use it. Times are seconds since 1970 on a clock that never goes back. */
public final class Domain {
    private final World world;
    private final Parts parts;

    /** @param founder becomes the first admin, if the store has no users */
    public Domain(StoredDomain stored, String founder, double now) {
        world = new World(stored.domain(), now);
        parts = new Parts(world);
        new Recovery(world, parts).restore(stored, founder);
    }

    /**
     * For a simulation in which every break of a connection is reported at once: a connected agent then needs no
     * heartbeats, which would be most of the events, and its lease counts from the break.
     */
    public void trustConnections() {
        world.trustsConnections = true;
    }

    /** Applies one event. Nothing is granted until {@link #advance}, so that a burst costs one pass. */
    public void handle(double now, Event event) {
        world.now = Math.max(world.now, now);
        if (event instanceof Event.AgentSaid said) {
            parts.succession.heard(said.session(), said.message());
        } else if (event instanceof Event.SchedulerSaid said) {
            parts.schedulers.heard(said.session(), said.message());
        } else if (event instanceof Event.Asked asked) {
            parts.requests.answer(asked);
        } else if (event instanceof Event.Submitted submitted) {
            parts.requests.answer(submitted);
        } else if (event instanceof Event.AgentConnected connected) {
            parts.agents.connected(connected);
        } else if (event instanceof Event.SchedulerConnected connected) {
            parts.schedulers.connected(connected);
        } else if (event instanceof Event.Disconnected gone) {
            parts.succession.disconnected(gone.session());
            parts.agents.disconnected(gone.session());
            parts.schedulers.disconnected(gone.session());
        } else if (event instanceof Event.Loaded loaded) {
            new Recovery(world, parts).loaded(loaded.job());
        } else if (event instanceof Event.AboutFiles news) {
            parts.files.handle(news);
        } else if (event instanceof Event.AboutSuccession news) {
            parts.succession.handle(news);
        } else if (event instanceof Event.BuildKnown known) {
            parts.upgrades.buildKnown(known.build());
        } else if (event instanceof Event.Slept) {
            parts.succession.slept();
            parts.agents.renewAll();
        } else {
            throw new IllegalArgumentException("no handler for " + event.getClass());
        }
    }

    /** Fires the timers that are due, grants what can be granted, and hands over what has come of it all. */
    public Outcome advance(double now) {
        world.now = Math.max(world.now, now);
        world.timers.fire(world.now);
        parts.granter.pass();
        parts.fairTurns.watch();
        parts.rings.supervise();
        parts.agents.acknowledge();
        parts.schedulers.publish();
        parts.files.settlePins();
        return world.out.take(world.timers.next());
    }

    public SlurmRequests slurm() {
        return parts.slurm;
    }

    /** Why this manager starts no task; empty if it does. */
    public String whyHeld() {
        return world.succession.held;
    }

    /** The manager that has replaced this one. */
    public Optional<ManagerTerm> successor() {
        return world.succession.successor.get();
    }

    public FileFacts files() {
        return new FileFacts(world, parts.jobs, parts.files);
    }

    /** The user, unless unknown or removed. */
    public Optional<UserProfile> user(String name) {
        return Optional.ofNullable(world.users.get(name))
                .filter(user -> !user.removed.get())
                .map(user -> user.profile.get());
    }

    /** Puts all use up to now into the next commit. Returns that time. */
    public double saveUse() {
        parts.shares.countAll();
        parts.shares.save();
        return world.now;
    }

    public boolean isDisabled(String name) {
        UserEntry user = world.users.get(name);
        return user != null && user.disabled.get();
    }

    /** The job's user, if the job is in the history. */
    public Optional<String> ownerOf(String job) {
        return Optional.ofNullable(parts.jobs.summary(job)).map(JobSummary::user);
    }

    /** The session of the node's agent, if it is connected. */
    public Optional<Long> sessionOf(String node) {
        return Optional.ofNullable(world.nodes.get(node)).filter(NodeEntry::up).map(entry -> entry.session);
    }

    /** Whether the run belongs to the job and is on that node now. */
    public boolean isRunning(String node, String job, long run) {
        LiveRun found = world.runs.get(run);
        return found != null && found.node.name.equals(node) && found.attempt.job.id.equals(job);
    }

    /** The node of a run that belongs to the job, has not ended and has a terminal. */
    public Optional<String> nodeOfTerminal(String job, long run) {
        return Optional.ofNullable(world.runs.get(run))
                .filter(found -> found.attempt.job.id.equals(job)
                        && found.attempt.task.spec().tty())
                .map(found -> found.node.name);
    }

    /** The runs of this run's attempt that have not ended, by rank. */
    public Map<Integer, Long> ranksOf(long run) {
        LiveRun found = world.runs.get(run);
        return found == null
                ? Map.of()
                : found.attempt.runs.stream().collect(Collectors.toMap(each -> each.rank, each -> each.number));
    }

    /** About how many more CPUs a user could use at once, within each job's {@code -j} and their quota. */
    public long wantedCpus(String user) {
        return parts.queries.wantedCpus(user);
    }

    /** For tests that check the counts. */
    Parts parts() {
        return parts;
    }

    public DiskLimit.OfUser diskLimits(String user) {
        return DiskLimit.of(parts.world, user);
    }

    /** By user. */
    public Map<String, Long> storedTasks() {
        return DiskLimit.storedTasks(parts.world, parts.jobs);
    }
}
