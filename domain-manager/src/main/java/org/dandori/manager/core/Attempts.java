package org.dandori.manager.core;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.json.Additions;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** Starts, freezes and stops attempts, and follows their runs to the end. */
final class Attempts {
    private final World world;

    Attempts(World world) {
        this.world = world;
    }

    /**
     * @param nodes one for each rank
     * @param predecessor the run whose room it will take over; null if it has room of its own
     */
    LiveAttempt start(JobEntry job, TaskEntry task, List<NodeEntry> nodes, @Nullable Run predecessor) {
        LiveAttempt attempt = new LiveAttempt(job, task, ++task.attemptCount, !task.live.isEmpty(), world.now);
        attempt.claim = task.claim;
        job.queue.forget(task);
        for (NodeEntry node : nodes) {
            Amount demand = node.demand(task.spec);
            Run run = new Run(
                    world.newRunNumber(),
                    attempt,
                    node,
                    attempt.runs.size(),
                    demand.cpus(),
                    freeGpus(node, demand.gpus()));
            run.predecessor = predecessor;
            if (predecessor != null) {
                predecessor.successor = run;
            }
            attempt.placements.add(new Attempt.Placement(node.name, run.number));
            enter(run);
        }
        task.parked = false;
        task.reason = "";
        enter(attempt);
        if (job.started == 0) {
            job.started = world.now;
            world.outbox.save(job);
        }
        attempt.runs.forEach(this::send);
        world.starts += nodes.size();
        world.schedulers.granted(job);
        job.catalog.prefetcher.lookAhead();
        world.tasks.changed(job, task);
        if (predecessor == null) {
            world.ahead.begun(attempt.runs.get(0));
        }
        return attempt;
    }

    /** Takes a new or restored run into the books. */
    void enter(Run run) {
        run.attempt.runs.add(run);
        run.node.runs.add(run);
        world.runs.put(run.number, run);
        world.room.account(run);
    }

    /** Takes a new or restored attempt into the books, after its runs. */
    void enter(LiveAttempt attempt) {
        TaskEntry task = attempt.task;
        task.live = task.live.isEmpty()
                ? List.of(attempt)
                : Stream.concat(task.live.stream(), Stream.of(attempt)).toList();
        attempt.job.live.add(attempt);
        if (attempt.frozen) {
            attempt.job.user.frozen.add(attempt);
        }
        account(attempt);
    }

    /** Brings the books up to date with whether the attempt is queued, frozen or waiting for its children. */
    void account(LiveAttempt attempt) {
        attempt.runs.forEach(world.room::account);
        boolean occupies = !attempt.runs.isEmpty() && !attempt.queued() && !attempt.joining;
        attempt.job.occupied += Boolean.compare(occupies, attempt.occupies);
        attempt.occupies = occupies;
        world.granter.lookAgain();
    }

    /** Tells the run's agent to start it, for the first time or again. */
    void send(Run run) {
        LiveAttempt attempt = run.attempt;
        JobEntry job = attempt.job;
        if (run.node.contexts.add(job)) {
            world.outbox.tell(
                    run.node, new ToAgent.JobContext(job.id, job.user.name(), job.user.profile.account(), job.spec));
        }
        List<ToAgent.Peer> peers = attempt.placements.size() == 1
                ? List.of()
                : attempt.placements.stream().map(this::peer).toList();
        Task spec = attempt.task.spec;
        world.startDeadlines.sent(run);
        FilePlans files = new FilePlans(job);
        List<FileEntry> inputs = files.inputsOf(spec);
        world.outbox.tell(
                run.node,
                new ToAgent.Start(
                        run.number,
                        job.id,
                        Additions.forAgent(spec, run.node.inventory.abilities()),
                        numberForTask(attempt),
                        run.amount.cpus(),
                        run.gpus,
                        run.predecessor == null ? 0 : run.predecessor.number,
                        run.rank,
                        peers,
                        attempt.task.saved,
                        inputs,
                        files.of(attempt.task, inputs)));
    }

    /** To the task, an attempt that a node turned down before it began never happened. */
    private static int numberForTask(LiveAttempt attempt) {
        int number = attempt.number;
        for (Attempt earlier : attempt.task.attempts) {
            Ending ending = earlier.ending();
            if (earlier.number() < attempt.number
                    && earlier.placements().size() == 1
                    && ending != null
                    && ending.kind().unfit()
                    && ending.exit() == null
                    && ending.seconds() == 0) {
                number--;
            }
        }
        return number;
    }

    /** Repeats what the run's agent may have missed about freezing and stopping it. */
    void repeatOrders(Run run) {
        LiveAttempt attempt = run.attempt;
        if (attempt.stop != null) {
            world.outbox.tell(run.node, stopOrder(run));
            return;
        }
        if (run.recalled) {
            world.outbox.tell(run.node, new ToAgent.Recall(run.number));
        }
        world.outbox.tell(run.node, attempt.frozen ? new ToAgent.Freeze(run.number) : new ToAgent.Thaw(run.number));
    }

    void freeze(LiveAttempt attempt) {
        attempt.setFrozen(true, world.now);
        attempt.job.user.frozen.add(attempt);
        attempt.runs.forEach(run -> world.outbox.tell(run.node, new ToAgent.Freeze(run.number)));
        account(attempt);
        world.tasks.changed(attempt.job, attempt.task);
    }

    void thaw(LiveAttempt attempt) {
        attempt.setFrozen(false, world.now);
        attempt.job.user.frozen.remove(attempt);
        attempt.eviction = "";
        attempt.asked = false;
        attempt.movesAnywhere = false;
        attempt.task.reason = "";
        attempt.job.queue.forget(attempt.task);
        attempt.runs.forEach(run -> world.outbox.tell(run.node, new ToAgent.Thaw(run.number)));
        account(attempt);
        world.tasks.changed(attempt.job, attempt.task);
    }

    void stop(LiveAttempt attempt, StopReason reason) {
        if (attempt.stop == StopReason.CANCEL || (attempt.stop != null && reason == StopReason.EVICT)) {
            return;
        }
        attempt.stop = reason;
        attempt.asked = false;
        for (Run run : attempt.runs) {
            world.ahead.recall(run);
            world.outbox.tell(run.node, stopOrder(run));
        }
        world.tasks.changed(attempt.job, attempt.task);
        if (reason == StopReason.CANCEL || reason == StopReason.OUTRUN) {
            abandonUnreachable(attempt);
        }
    }

    /** Ends the runs on nodes that are away. Their result no longer matters, and an agent that returns kills them. */
    void abandonUnreachable(LiveAttempt attempt) {
        for (Run run : List.copyOf(attempt.runs)) {
            // What is queued behind it needs its room to stay counted, as the run may still be going.
            if (!run.node.up() && (run.successor == null || run.successor.attempt.stop != null)) {
                Run successor = run.successor;
                if (successor != null) {
                    abandonUnreachable(successor.attempt);
                }
                ended(
                        run,
                        FromAgent.Exited.of(
                                run.number, Ending.of(Ending.Kind.STOPPED, "", attempt.secondsRun(world.now))));
                if (run.predecessor != null && run.predecessor.attempt.stop == StopReason.CANCEL) {
                    abandonUnreachable(run.predecessor.attempt);
                }
            }
        }
    }

    /** Gives up on a run whose agent cannot report it. */
    void lose(Run run, String why) {
        double seconds = run.predecessor != null ? 0 : run.attempt.secondsRun(world.now);
        // A queued run was only a bystander, so it does not count towards its task's losses.
        Ending.Kind kind = run.predecessor != null || run.node.removed ? Ending.Kind.ABANDONED : Ending.Kind.LOST;
        ended(run, FromAgent.Exited.of(run.number, Ending.of(kind, why, seconds)));
    }

    void ended(Run run, FromAgent.Exited exit) {
        if (run.ended) {
            return;
        }
        LiveAttempt attempt = run.attempt;
        run.ended = true;
        attempt.runs.remove(run);
        run.node.runs.remove(run);
        world.runs.remove(run.number);
        world.room.account(run);
        passRoomOn(run);
        account(attempt);
        world.evictions.noteDrained(run.node);
        world.verdicts.runEnded(run, exit);
    }

    private void passRoomOn(Run run) {
        Run predecessor = run.predecessor;
        Run successor = run.successor;
        if (predecessor != null) {
            predecessor.successor = successor;
            world.room.account(predecessor);
        }
        if (successor != null) {
            successor.predecessor = predecessor;
            if (predecessor == null) {
                LiveAttempt next = successor.attempt;
                next.start = world.now;
                account(next);
                // Its row may still name the run before it: one that is gone means "not queued".
                world.tasks.refresh(next.job, next.task);
                world.ahead.begun(successor);
            } else {
                world.outbox.save(successor.attempt.job, successor.attempt.task);
            }
        }
    }

    private ToAgent.Peer peer(Attempt.Placement placement) {
        NodeEntry node = world.nodes.get(placement.node());
        return new ToAgent.Peer(
                placement.node(), placement.run(), node == null ? List.of() : node.inventory.addresses());
    }

    private static ToAgent stopOrder(Run run) {
        return new ToAgent.Stop(run.number, run.attempt.stop == StopReason.EVICT && run.attempt.saves());
    }

    private static List<Integer> freeGpus(NodeEntry node, int count) {
        return count == 0
                ? List.of()
                : IntStream.range(0, node.inventory.gpus())
                        .filter(gpu -> !node.usedGpus.get(gpu))
                        .limit(count)
                        .boxed()
                        .toList();
    }
}
