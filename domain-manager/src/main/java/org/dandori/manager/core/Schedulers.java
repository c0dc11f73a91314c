package org.dandori.manager.core;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** Leases jobs to user schedulers, keeps them informed, and gives them their time to answer. */
final class Schedulers {
    /** After this long without a scheduler, a job's tasks go to any node. */
    static final double AWAY = 10;

    private static final double TIME_TO_CLAIM = 0.2;
    private static final double LONGEST_BACKOFF = 2;
    private static final double LONGEST_SILENCE = 30;
    private static final double VIEW_GAP = 0.02;
    /** How much news of free room all other schedulers may get each second, in nodes; a small batch is never held. */
    private static final double ROOM_NEWS_RATE = 5000;

    private static final double LEAST_ROOM_PAUSE = 0.1;
    private static final int LONGEST_PROBLEM = 8000;

    private final World world;
    private final Map<Long, SchedulerSession> sessions = new LinkedHashMap<>();
    private final Set<NodeEntry> touched = new LinkedHashSet<>();
    private final Map<NodeEntry, Outline> published = new HashMap<>();

    /** All that a node's view depends on. A CPU that was refilled at once is no news. */
    private record Outline(Amount free, long priorities, Traits traits) {}

    private record Traits(
            boolean up,
            boolean open,
            Amount capacity,
            double speed,
            double load,
            double bandwidth,
            String group,
            List<String> labels) {}

    Schedulers(World world) {
        this.world = world;
    }

    void connected(Event.SchedulerConnected event) {
        UserEntry user = world.users.get(event.user());
        if (user == null || user.removed) {
            world.outbox.add(new Effect.Close(event.session(), "no such user"));
        } else {
            sessions.put(event.session(), new SchedulerSession(event.session(), user));
        }
    }

    void disconnected(long number) {
        SchedulerSession session = sessions.remove(number);
        if (session != null) {
            for (Lease lease : session.leases.values()) {
                if (lease.equals(lease.job.lease)) {
                    lease.job.lease = null;
                    awaitScheduler(lease.job);
                }
            }
            world.granter.lookAgain();
        }
    }

    void dismiss(UserEntry user) {
        sessions.values().stream()
                .filter(session -> session.user.equals(user))
                .toList()
                .forEach(session -> close(session, "the user was removed"));
    }

    void heard(long number, FromScheduler message) {
        SchedulerSession session = sessions.get(number);
        if (session == null) {
            return;
        }
        if (message instanceof FromScheduler.Attach attach) {
            attach(session, attach.name());
        } else if (message instanceof FromScheduler.Seen seen) {
            seen(session, seen.version());
        } else if (message instanceof FromScheduler.Plan plan) {
            Lease lease = leaseOf(session, plan.job());
            String refusal = lease == null ? "" : new Plans(world, lease).receive(plan);
            if (!refusal.isEmpty()) {
                world.outbox.add(new Effect.TellScheduler(number, new ToScheduler.PlanRefused(plan.job(), refusal)));
            }
            if (lease != null) {
                lease.job.catalog.prefetcher.lookAhead();
            }
        } else if (message instanceof FromScheduler.Replicate replicate) {
            Lease lease = leaseOf(session, replicate.job());
            if (lease != null) {
                lease.job.catalog.prefetcher.replicate(replicate.replicas());
            }
        } else if (message instanceof FromScheduler.PolicyReport report) {
            Lease lease = leaseOf(session, report.job());
            if (lease != null) {
                lease.job.policyUsed = Printable.shorten(report.policyUsed(), LONGEST_PROBLEM);
                lease.job.problem = report.problem()
                        .substring(0, Math.min(LONGEST_PROBLEM, report.problem().length()));
                world.outbox.save(lease.job);
            }
        } else if (message instanceof FromScheduler.Prediction prediction) {
            Lease lease = leaseOf(session, prediction.job());
            if (lease != null) {
                predict(lease.job, prediction);
            }
        }
    }

    /** The job is ready to be scheduled. */
    void offer(JobEntry job) {
        if (job.gated) {
            return;
        }
        for (SchedulerSession session : sessions.values()) {
            if (session.user.equals(job.user) && job.scheduler.equals(session.name)) {
                lease(session, job);
                return;
            }
        }
        awaitScheduler(job);
    }

    /** Takes the job from its scheduler, which hears of it afresh when it is offered again. */
    void withdraw(JobEntry job) {
        job.lease = null;
        sessions.values().forEach(session -> session.leases.remove(job.id));
    }

    void ended(JobEntry job) {
        Lease lease = job.lease;
        if (lease != null) {
            lease.ended = true;
            job.lease = null;
            if (!lease.opened) {
                lease.session.leases.remove(job.id);
            }
        }
    }

    void hurry(JobEntry job) {
        if (job.lease != null) {
            job.lease.session.urgent = true;
        }
    }

    void granted(JobEntry job) {
        Lease lease = job.lease;
        if (lease != null && !lease.silent) {
            lease.backoff = Lease.FIRST_BACKOFF;
            lease.askNotBefore = 0;
        }
    }

    void nodeChanged(NodeEntry node) {
        touched.add(node);
    }

    void resendNodes() {
        sessions.values().forEach(session -> session.changedNodes.addAll(world.nodes.values()));
    }

    /** It is the user's turn and nothing could be granted: tells whether a policy of theirs is being asked. */
    boolean awaitsClaims(UserEntry user) {
        boolean awaits = false;
        for (JobEntry job : user.jobs) {
            Lease lease = job.lease;
            if (lease == null
                    || job.unclaimed == 0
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
    void publish() {
        for (NodeEntry node : touched) {
            Outline outline = outline(node);
            Outline before = node.removed ? published.remove(node) : published.put(node, outline);
            if (before == null || !before.traits().equals(outline.traits())) {
                sessions.values().forEach(session -> session.changedNodes.add(node));
            } else if (!before.equals(outline)) {
                sessions.values().forEach(session -> session.changedRoom.add(node));
            }
        }
        touched.clear();
        // With many schedulers, each hears less often, so that views take a bounded part of the manager's time.
        double gap = VIEW_GAP * Math.max(1, sessions.size() / 2);
        for (SchedulerSession session : sessions.values()) {
            if (session.name == null || session.awaitingAnswer || !session.hasNews(world.now)) {
                continue;
            }
            if (session.urgent || world.now >= session.lastSent + gap || hungry(session)) {
                ToScheduler.View view = session.nextView(world.now);
                world.outbox.add(new Effect.TellScheduler(session.number, view));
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
        return world.room.any()
                && session.leases.values().stream()
                        .anyMatch(lease -> lease.job.unclaimed > 0 && lease.logPosition < lease.job.log.size());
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
                .filter(job -> job.user.equals(session.user) && job.scheduler.equals(name) && !job.gated)
                .forEach(job -> lease(session, job));
    }

    private void lease(SchedulerSession session, JobEntry job) {
        Lease lease = new Lease(session, job);
        job.lease = lease;
        session.leases.put(job.id, lease);
        session.urgent = true;
        job.queue.withdrawAll();
        job.queue.setRest(false);
        world.granter.lookAgain();
    }

    private void awaitScheduler(JobEntry job) {
        double since = world.now;
        job.unleasedSince = since;
        world.after(job.scheduler.isEmpty() ? 0 : AWAY, () -> {
            if (job.lease == null && job.unleasedSince == since && job.ended == 0) {
                job.queue.withdrawAll();
                job.queue.setRest(true);
                job.policyUsed = "fifo";
                job.predictedFinish = 0;
                world.outbox.save(job);
            }
        });
    }

    private void seen(SchedulerSession session, long version) {
        if (version != session.version) {
            return;
        }
        session.awaitingAnswer = false;
        for (Lease lease : session.leases.values()) {
            if (lease.askDeadline > 0 && lease.askVersion > 0) {
                passOn(lease, false);
            }
        }
    }

    /** The question is closed. A grant ends the backoff, so a policy that did claim is asked again at once. */
    private void passOn(Lease lease, boolean silent) {
        lease.askDeadline = 0;
        lease.silent = silent;
        lease.askNotBefore = world.now + lease.backoff;
        lease.backoff = Math.min(LONGEST_BACKOFF, lease.backoff * 2);
        world.timers.at(lease.askNotBefore, world.granter::lookAgain);
        world.granter.lookAgain();
    }

    private void close(SchedulerSession session, String reason) {
        world.outbox.add(new Effect.Close(session.number, reason));
        disconnected(session.number);
    }

    private static @Nullable Lease leaseOf(SchedulerSession session, String job) {
        Lease lease = session.leases.get(job);
        return lease != null && lease.opened && !lease.ended ? lease : null;
    }

    private static void predict(JobEntry job, FromScheduler.Prediction prediction) {
        job.predictedFinish = prediction.finish();
        for (FromScheduler.Planned planned : prediction.tasks()) {
            TaskEntry task = job.graph.byId.get(planned.task());
            // A plan is kept as it was when the task started, to be shown beside what happened.
            if (task != null && !task.state.ended() && (task.live.isEmpty() || task.planned == null)) {
                task.planned = planned;
            }
        }
    }

    private static Outline outline(NodeEntry node) {
        long priorities = 0;
        for (Run run : node.runs) {
            priorities += (long) run.user().priority() * run.charged.cpus();
        }
        return new Outline(
                node.free(),
                priorities,
                new Traits(
                        node.up(),
                        node.open(),
                        node.capacity(),
                        node.speed(),
                        SchedulerSession.roundedLoad(node),
                        node.sample.bandwidth(),
                        node.group(),
                        node.labels()));
    }
}
