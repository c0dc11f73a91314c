package org.dandori.manager.core.claims;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.lifecycle.Hook;
import org.dandori.manager.core.lifecycle.Hooks;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.placement.Capacity;
import org.dandori.manager.core.placement.ClaimQueues;
import org.dandori.manager.core.placement.Evictions;
import org.dandori.manager.core.placement.Granter;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.PerJob;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Decision;
import org.dandori.policy.Gpu;

/** Leases jobs to user schedulers, keeps them informed, and gives them their time to answer. */
public final class Schedulers {
    /** After this long without a scheduler, a job's tasks go to any node. */
    public static final double AWAY = 10;

    private static final double TIME_TO_CLAIM = 0.2;
    private static final double LONGEST_BACKOFF = 2;
    private static final double LONGEST_SILENCE = 30;
    private static final double VIEW_GAP = 0.02;
    /** How much news of free room all other schedulers may get each second, in nodes. A small batch never waits. */
    private static final double ROOM_NEWS_RATE = 5000;

    private static final double LEAST_ROOM_PAUSE = 0.1;

    public final Hook<JobEntry> planReceived = new Hook<>();
    public final Hook<Replicas> replicasWanted = new Hook<>();

    private final World world;
    private final Capacity capacity;
    private final ClaimQueues queues;
    private final Map<Long, SchedulerSession> sessions = new LinkedHashMap<>();
    private final Map<JobEntry, SchedulerLease> leases = new HashMap<>();
    private final PerJob<List<FileEntry>> files = new PerJob<>(job -> new ArrayList<>());
    private final Map<NodeEntry, Outline> published = new HashMap<>();

    /** Where a job's policy wants copies of its files. */
    public record Replicas(JobEntry job, List<Decision.Replica> replicas) {}

    /** All that a node's view depends on. A CPU that was refilled at once is no news. */
    private record Outline(Amount free, long priorities, Traits traits) {}

    private record Traits(
            boolean up,
            boolean open,
            Amount capacity,
            List<Gpu> gpus,
            double speed,
            double load,
            double bandwidth,
            String group,
            List<String> labels) {}

    public Schedulers(
            World world, Hooks hooks, Capacity capacity, ClaimQueues queues, Evictions evictions, Granter granter) {
        this.world = world;
        this.capacity = capacity;
        this.queues = queues;
        hooks.jobUnblocked.listen(this::offer);
        hooks.jobEnded.listen(this::ended);
        hooks.nodeFoundUnfit.listen(this::hurry);
        hooks.attemptStarting.listen(attempt -> granted(attempt.job));
        evictions.nodeWanted.listen(this::hurry);
        granter.worthWaiting.listen(this::awaitsClaims);
    }

    public void connected(Event.SchedulerConnected event) {
        UserEntry user = world.users.get(event.user());
        if (user == null || user.removed.get() || user.disabled.get()) {
            world.out.add(new Effect.Close(event.session(), "no such user"));
        } else {
            sessions.put(event.session(), new SchedulerSession(event.session(), user));
        }
    }

    public void disconnected(long number) {
        SchedulerSession session = sessions.remove(number);
        if (session != null) {
            for (SchedulerLease lease : session.leases.values()) {
                if (leases.remove(lease.job, lease)) {
                    lease.job.leased = false;
                    awaitScheduler(lease.job);
                }
            }
            world.requestGrants();
        }
    }

    public void dismiss(UserEntry user) {
        sessions.values().stream()
                .filter(session -> session.user.equals(user))
                .toList()
                .forEach(session -> close(session, "the user was removed or disabled"));
    }

    public void heard(long number, FromScheduler message) {
        SchedulerSession session = sessions.get(number);
        if (session == null) {
            return;
        }
        if (message instanceof FromScheduler.Attach attach) {
            session.takesPacked = attach.takesPacked();
            attach(session, attach.name());
        } else if (message instanceof FromScheduler.Seen seen) {
            seen(session, seen.version());
        } else if (message instanceof FromScheduler.Plan plan) {
            leaseOf(session, plan.job()).ifPresent(lease -> receive(lease, plan));
        } else if (message instanceof FromScheduler.Replicate wish) {
            leaseOf(session, wish.job())
                    .ifPresent(lease -> replicasWanted.send(new Replicas(lease.job, wish.replicas())));
        } else if (message instanceof FromScheduler.PolicyReport report) {
            leaseOf(session, report.job()).ifPresent(lease -> lease.report(report));
        } else if (message instanceof FromScheduler.Lengths lengths) {
            leaseOf(session, lengths.job()).ifPresent(lease -> lease.expect(lengths));
        } else if (message instanceof FromScheduler.Prediction prediction) {
            leaseOf(session, prediction.job()).ifPresent(lease -> lease.predict(prediction));
        }
    }

    private void receive(SchedulerLease lease, FromScheduler.Plan plan) {
        try {
            new PlanCheck(world, lease, queues.of(lease.job)).receive(plan);
        } catch (InputException e) {
            world.out.add(new Effect.TellScheduler(
                    lease.session.number, new ToScheduler.PlanRefused(plan.job(), String.valueOf(e.getMessage()))));
        }
        planReceived.send(lease.job);
    }

    /** The job's scheduler is to hear of the file, as is any that has the job later. */
    public void announce(JobEntry job, FileEntry file) {
        files.of(job).add(file);
    }

    /** Gives the job to its scheduler afresh. */
    public void offerAgain(JobEntry job) {
        withdraw(job);
        offer(job);
    }

    private void offer(JobEntry job) {
        if (job.blocked.get()) {
            return;
        }
        for (SchedulerSession session : sessions.values()) {
            if (session.user.equals(job.user) && job.scheduler.get().equals(session.name)) {
                lease(session, job);
                return;
            }
        }
        awaitScheduler(job);
    }

    /** Takes the job from its scheduler, which hears of it afresh when it is offered again. */
    public void withdraw(JobEntry job) {
        leases.remove(job);
        job.leased = false;
        sessions.values().forEach(session -> session.leases.remove(job.id));
    }

    private void ended(JobEntry job) {
        SchedulerLease lease = leases.remove(job);
        if (lease != null) {
            lease.ended = true;
            job.leased = false;
            if (!lease.opened) {
                lease.session.leases.remove(job.id);
            }
        }
    }

    public void hurry(JobEntry job) {
        Optional.ofNullable(leases.get(job)).ifPresent(lease -> lease.session.urgent = true);
    }

    private void granted(JobEntry job) {
        SchedulerLease lease = leases.get(job);
        if (lease != null && !lease.silent) {
            lease.backoff = SchedulerLease.FIRST_BACKOFF;
            lease.askNotBefore = 0;
        }
    }

    public void resendNodes() {
        sessions.values().forEach(session -> session.changedNodes.addAll(world.nodes.values()));
    }

    /** It is the user's turn and nothing could be granted: tells whether a policy of theirs is being asked. */
    private boolean awaitsClaims(UserEntry user) {
        boolean awaits = false;
        for (JobEntry job : user.jobs) {
            SchedulerLease lease = leases.get(job);
            if (lease == null
                    || queues.of(job).unclaimed == 0
                    || !job.mayStart()
                    || job.atLimit()
                    || user.quotaLeft().cpus() <= 0) {
                continue;
            }
            if (lease.askDeadline == 0 && world.now >= lease.askNotBefore) {
                double deadline = world.now + TIME_TO_CLAIM;
                lease.askDeadline = deadline;
                lease.askVersion = 0;
                lease.session.urgent = true;
                world.timers.at(deadline, () -> {
                    if (lease.askDeadline == deadline) {
                        passOn(lease, true);
                    }
                });
            }
            awaits |= lease.askDeadline > 0;
        }
        return awaits;
    }

    /** Sends each scheduler that is ready for it what is new. */
    public void publish() {
        for (NodeEntry node : world.changedNodes) {
            Outline outline = outline(node);
            Outline before = node.removed ? published.remove(node) : published.put(node, outline);
            if (before == null || !before.traits().equals(outline.traits())) {
                sessions.values().forEach(session -> session.changedNodes.add(node));
            } else if (!before.equals(outline)) {
                sessions.values().forEach(session -> session.changedRoom.add(node));
            }
        }
        world.changedNodes.clear();
        // With many schedulers, each hears less often, so that views take a bounded part of the manager's time.
        double gap = VIEW_GAP * Math.max(1, sessions.size() / 2);
        for (SchedulerSession session : sessions.values()) {
            if (session.name == null || session.awaitingAnswer || !session.hasNews(world.now)) {
                continue;
            }
            if (session.urgent || world.now >= session.lastSent + gap || hungry(session)) {
                ToScheduler.View view = session.nextView(world.now);
                world.out.add(new Effect.TellScheduler(session.number, view));
                spaceRoomNews(session, view.nodes().size());
                watchForSilence(session);
            } else if (!session.reminderSet) {
                session.reminderSet = true;
                world.timers.at(session.lastSent + gap, () -> session.reminderSet = false);
            }
        }
    }

    /** Every start and end would otherwise be told to every scheduler, which grows with nodes times users. */
    private void spaceRoomNews(SchedulerSession session, int nodesSent) {
        double pause = nodesSent * (sessions.size() - 1.0) / ROOM_NEWS_RATE;
        if (pause >= LEAST_ROOM_PAUSE && world.now + pause > session.roomNewsAt) {
            session.roomNewsAt = world.now + pause;
            world.timers.at(session.roomNewsAt, () -> {});
        }
    }

    private boolean hungry(SchedulerSession session) {
        return capacity.any()
                && session.leases.values().stream()
                        .anyMatch(lease ->
                                queues.of(lease.job).unclaimed > 0 && lease.logPosition < lease.job.log.size());
    }

    private void watchForSilence(SchedulerSession session) {
        if (session.watched) {
            return;
        }
        session.watched = true;
        world.timers.at(session.lastSent + LONGEST_SILENCE, () -> {
            session.watched = false;
            if (!sessions.containsKey(session.number)) {
                return;
            }
            if (world.now < session.lastSent + LONGEST_SILENCE) {
                watchForSilence(session);
            } else if (session.awaitingAnswer) {
                close(session, "no answer to a view for " + Durations.format(LONGEST_SILENCE));
            } else {
                session.probeDue = !session.leases.isEmpty();
            }
        });
    }

    private void attach(SchedulerSession session, String name) {
        if (session.name != null || name.isEmpty()) {
            close(session, "a scheduler attaches once, with a name");
            return;
        }
        sessions.values().stream()
                .filter(other -> other.user.equals(session.user) && name.equals(other.name))
                .toList()
                .forEach(other -> close(other, "another scheduler has taken the name"));
        session.name = name;
        session.urgent = true;
        session.changedNodes.addAll(world.nodes.values());
        world.active.stream()
                .filter(job ->
                        job.user.equals(session.user) && job.scheduler.get().equals(name) && !job.blocked.get())
                .forEach(job -> lease(session, job));
    }

    private void lease(SchedulerSession session, JobEntry job) {
        SchedulerLease lease = new SchedulerLease(session, job, files.of(job));
        leases.put(job, lease);
        job.leased = true;
        session.leases.put(job.id, lease);
        session.urgent = true;
        queues.of(job).withdrawAll();
        queues.of(job).setRest(false);
        world.requestGrants();
    }

    private void awaitScheduler(JobEntry job) {
        double since = world.now;
        job.unleasedSince = since;
        world.after(job.scheduler.get().isEmpty() ? 0 : AWAY, () -> {
            if (!job.leased && job.unleasedSince == since && !job.hasEnded()) {
                queues.of(job).withdrawAll();
                queues.of(job).setRest(true);
                job.policyUsed.set("fifo");
                job.predictedFinish = 0;
            }
        });
    }

    private void seen(SchedulerSession session, long version) {
        if (version != session.version) {
            return;
        }
        session.awaitingAnswer = false;
        for (SchedulerLease lease : session.leases.values()) {
            if (lease.askDeadline > 0 && lease.askVersion > 0) {
                passOn(lease, false);
            }
        }
    }

    /** The question is closed. A grant ends the backoff, so a policy that did claim is asked again at once. */
    private void passOn(SchedulerLease lease, boolean silent) {
        lease.askDeadline = 0;
        lease.silent = silent;
        lease.askNotBefore = world.now + lease.backoff;
        lease.backoff = Math.min(LONGEST_BACKOFF, lease.backoff * 2);
        world.timers.at(lease.askNotBefore, world::requestGrants);
        world.requestGrants();
    }

    private void close(SchedulerSession session, String reason) {
        world.out.add(new Effect.Close(session.number, reason));
        disconnected(session.number);
    }

    private static Optional<SchedulerLease> leaseOf(SchedulerSession session, String job) {
        return Optional.ofNullable(session.leases.get(job)).filter(lease -> lease.opened && !lease.ended);
    }

    private static Outline outline(NodeEntry node) {
        long priorities = 0;
        for (LiveRun run : node.runs) {
            priorities += node.rank(run.user()) * run.charged.cpus();
        }
        return new Outline(
                node.free(),
                priorities,
                new Traits(
                        node.up(),
                        node.open(),
                        node.capacity(),
                        node.gpus.offered(),
                        node.speed(),
                        SchedulerSession.roundedLoad(node),
                        node.sample.bandwidth(),
                        node.group(),
                        node.labels()));
    }
}
