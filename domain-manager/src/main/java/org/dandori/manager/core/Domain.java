package org.dandori.manager.core;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.JobSummary;

/** The core. One thread at a time may use it. Times are seconds since 1970 on a clock that never goes back. */
public final class Domain {
    private final World world = new World();
    private final Requests requests = new Requests(world);

    /** @param founder becomes the first admin, if the store has no users */
    public Domain(Stored stored, String founder, double now) {
        world.now = now;
        new Recovery(world).restore(stored, founder);
    }

    /**
     * For a simulation in which every break of a connection is reported at once: a connected agent then needs no
     * heartbeats, which would be most of the events, and its lease counts from the break.
     */
    public void trustConnections() {
        world.agents.trustsConnections = true;
    }

    /** Applies one event. Nothing is granted until {@link #advance}, so that a burst costs one pass. */
    public void handle(double now, Event event) {
        world.now = Math.max(world.now, now);
        if (event instanceof Event.AgentSaid said) {
            world.agents.heard(said.session(), said.message());
        } else if (event instanceof Event.SchedulerSaid said) {
            world.schedulers.heard(said.session(), said.message());
        } else if (event instanceof Event.Asked asked) {
            requests.answer(asked);
        } else if (event instanceof Event.Submitted submitted) {
            requests.answer(submitted);
        } else if (event instanceof Event.AgentConnected connected) {
            world.agents.connected(connected);
        } else if (event instanceof Event.SchedulerConnected connected) {
            world.schedulers.connected(connected);
        } else if (event instanceof Event.Disconnected gone) {
            world.agents.disconnected(gone.session());
            world.schedulers.disconnected(gone.session());
        } else if (event instanceof Event.Loaded loaded) {
            world.jobs.loaded(loaded.job());
        } else if (event instanceof Event.AboutFiles news) {
            files().handle(news);
        } else if (event instanceof Event.Slept) {
            world.agents.renewAll();
        } else {
            throw new IllegalArgumentException("no handler for " + event.getClass());
        }
    }

    /** Fires the timers that are due, grants what can be granted, and hands over what has come of it all. */
    public Outcome advance(double now) {
        world.now = Math.max(world.now, now);
        world.timers.fire(world.now);
        world.granter.pass();
        world.rings.supervise();
        world.agents.acknowledge();
        world.schedulers.publish();
        return world.outbox.drain();
    }

    public FileFacts files() {
        return new FileFacts(world);
    }

    /** The user, unless unknown or removed. */
    public Optional<UserProfile> user(String name) {
        return Optional.ofNullable(world.users.get(name))
                .filter(user -> !user.removed)
                .map(user -> user.profile);
    }

    /** The job's user, if the job is in the history. */
    public Optional<String> ownerOf(String job) {
        return Optional.ofNullable(world.jobs.summary(job)).map(JobSummary::user);
    }

    /** The session of the node's agent, if it is connected. */
    public Optional<Long> sessionOf(String node) {
        return Optional.ofNullable(world.nodes.get(node)).filter(NodeEntry::up).map(entry -> entry.session);
    }

    /** Whether the run belongs to the job and is on that node now. */
    public boolean isRunning(String node, String job, long run) {
        Run found = world.runs.get(run);
        return found != null && found.node.name.equals(node) && found.attempt.job.id.equals(job);
    }

    /** The runs of this run's attempt that have not ended, by rank. */
    public Map<Integer, Long> ranksOf(long run) {
        Run found = world.runs.get(run);
        return found == null
                ? Map.of()
                : found.attempt.runs.stream().collect(Collectors.toMap(each -> each.rank, each -> each.number));
    }

    /** About how many more CPUs a user could use at once, within each job's {@code -j} and their quota. */
    public long wantedCpus(String user) {
        UserEntry entry = world.users.get(user);
        if (entry == null) {
            return 0;
        }
        long cpus = 0;
        for (JobEntry job : entry.jobs) {
            if (job.mayStart() && job.ready > 0) {
                int room = job.spec.maxRunning() > 0 ? job.spec.maxRunning() - job.occupied : job.ready;
                cpus += job.readyCpus * Math.max(0, Math.min(job.ready, room)) / job.ready;
            }
        }
        return Math.max(0, Math.min(cpus, entry.quotaLeft().cpus()));
    }

    /** For tests that check the books. */
    World world() {
        return world;
    }
}
