package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.json.Ability;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.jspecify.annotations.Nullable;

/** One job's claims, with those that could be granted now sorted into buckets. */
final class ClaimQueue {
    private static final Comparator<Bucket> BY_HEAD = Comparator.comparing(Bucket::head, Bucket.BY_POSITION);

    private final World world;
    private final JobEntry job;
    private final Map<Bucket.Shape, Bucket> buckets = new LinkedHashMap<>();

    // Moves are apart, as they go on when the job or its user is at a limit.
    private final TreeSet<Bucket> moves = new TreeSet<>(BY_HEAD);
    private final TreeSet<Bucket> starts = new TreeSet<>(BY_HEAD);

    // Served by the rings' supervisor, not by the pass of grants.
    private final TreeSet<Bucket> forRings = new TreeSet<>(BY_HEAD);

    private final Set<TaskEntry> claimed = new LinkedHashSet<>();

    ClaimQueue(World world, JobEntry job) {
        this.world = world;
        this.job = job;
    }

    Collection<Bucket> buckets() {
        return buckets.values();
    }

    Collection<Bucket> ringBuckets() {
        return forRings;
    }

    /** The first bucket that is worth trying. */
    @Nullable
    Bucket next(boolean mayGrow) {
        if (!moves.isEmpty()) {
            return moves.first();
        }
        return mayGrow && !starts.isEmpty() ? starts.first() : null;
    }

    void place(StandingClaim claim) {
        TaskEntry task = claim.task;
        forget(task);
        task.claim = claim;
        claimed.add(task);
        claim.unstarted = 0;
        for (TaskEntry leader : claim.behind) {
            if (leader.blocksFollowers()) {
                claim.unstarted++;
                if (leader.followers.isEmpty()) {
                    leader.followers = new ArrayList<>(1);
                }
                leader.followers.add(claim);
            }
        }
        update(task);
    }

    void withdraw(TaskEntry task) {
        forget(task);
        update(task);
    }

    void withdrawAll() {
        List<TaskEntry> all = List.copyOf(claimed);
        all.forEach(this::forget);
        all.forEach(this::update);
    }

    void setRest(boolean rest) {
        if (job.rest != rest) {
            job.rest = rest;
            job.graph.tasks.stream()
                    .filter(task -> task.claim == null && task.ready())
                    .forEach(this::update);
        }
    }

    /** Drops the task's claim. The caller updates the task afterwards. */
    void forget(TaskEntry task) {
        StandingClaim claim = task.claim;
        if (claim != null) {
            task.claim = null;
            claimed.remove(task);
            for (TaskEntry leader : claim.behind) {
                if (!leader.followers.isEmpty()) {
                    leader.followers.remove(claim);
                }
            }
        }
    }

    /** Puts the task where its state and claim now say. */
    void update(TaskEntry task) {
        leaveBucket(task);
        StandingClaim claim = task.claim;
        if (claim != null && (task.state.ended() || (claim.purpose == Claim.Purpose.START) != task.live.isEmpty())) {
            forget(task);
        }
        StandingClaim effective = grantable(task);
        Ring.Ticket ticket = task.ticket;
        if (ticket != null && (effective == null || !shape(effective).equals(ticket.shape()))) {
            world.rings.revoke(ticket);
        }
        if (effective != null && task.hold == null && task.ticket == null) {
            enterBucket(task, effective);
        }
        recount(task);
        if (!task.followers.isEmpty() && !task.blocksFollowers()) {
            List<StandingClaim> followers = task.followers;
            task.followers = List.of();
            for (StandingClaim follower : followers) {
                if (--follower.unstarted == 0) {
                    update(follower.task);
                }
            }
        }
    }

    /** The claim, the scheduler's or an implied one, that lacks only room. */
    @Nullable
    StandingClaim grantable(TaskEntry task) {
        StandingClaim claim = task.claim;
        if (task.ready()) {
            if (claim != null && !task.parked) {
                return claim.unstarted == 0 ? claim : null;
            }
            if (task.parked) {
                return implied(task, Claim.Purpose.START, claim != null ? claim.target : Target.ANY, -Double.MAX_VALUE);
            }
            return job.rest ? implied(task, Claim.Purpose.START, Target.ANY, task.index) : null;
        }
        LiveAttempt attempt = task.soleAttempt();
        if (attempt == null || attempt.heldByUser() || attempt.joining) {
            return null;
        }
        if (claim != null && claim.unstarted == 0) {
            return claim;
        }
        return attempt.movesAnywhere ? implied(task, Claim.Purpose.MOVE, Target.ANY, -Double.MAX_VALUE) : null;
    }

    Bucket.Shape shape(StandingClaim claim) {
        TaskEntry task = claim.task;
        Set<String> avoid = job.bars.nodes(task);
        if (!task.live.isEmpty()) {
            avoid = new TreeSet<>(avoid);
            for (Run run : task.live.get(0).runs) {
                // The other ranks of a task may come back to where they were.
                if (task.spec.ranks() == 1 || !run.node.open()) {
                    avoid.add(run.node.name);
                }
            }
        }
        Target target = claim.target;
        if (claim.purpose == Claim.Purpose.START
                && target instanceof Target.Nodes nodes
                && !enoughLeft(task, nodes.names(), avoid)) {
            target = Target.ANY;
        }
        Set<Ability> abilities = job.abilityNeeds.of(task.spec);
        if (claim.purpose == Claim.Purpose.START
                && target instanceof Target.Group group
                && !abilities.isEmpty()
                && !enoughLeft(
                        task,
                        world.nodes.values().stream()
                                .filter(node -> node.group().equals(group.name()))
                                .map(node -> node.name)
                                .toList(),
                        avoid)) {
            target = Target.ANY;
        }
        return Bucket.Shape.of(claim.purpose, target, task.spec, abilities, avoid);
    }

    /** Whether the bucket's first task still belongs there; if not, it is moved. Bars are applied this lazily. */
    boolean confirm(Bucket bucket) {
        TaskEntry task = bucket.head();
        StandingClaim claim = grantable(task);
        if (claim != null && shape(claim).equals(bucket.shape)) {
            return true;
        }
        update(task);
        return false;
    }

    void sleep(Bucket bucket) {
        awake(bucket).remove(bucket);
        bucket.asleep = true;
    }

    void wake(Bucket bucket) {
        if (bucket.asleep) {
            bucket.asleep = false;
            world.room.forget(bucket);
            awake(bucket).add(bucket);
            world.granter.lookAgain();
        }
    }

    void wakeAll() {
        buckets.values().forEach(this::wake);
    }

    /** A claim whose nodes have been removed, barred or changed must not keep its task waiting for ever. */
    private boolean enoughLeft(TaskEntry task, List<String> nodes, Set<String> avoid) {
        long ranks = 0;
        for (String name : nodes) {
            NodeEntry node = world.nodes.get(name);
            if (node != null && !avoid.contains(name) && Room.suits(job, task, node)) {
                ranks += node.capacity().count(node.demand(task.spec));
            }
            if (ranks >= task.spec.ranks()) {
                return true;
            }
        }
        return false;
    }

    private static StandingClaim implied(TaskEntry task, Claim.Purpose purpose, Target target, double position) {
        return new StandingClaim(task, purpose, target, position, List.of());
    }

    private Set<Bucket> awake(Bucket bucket) {
        if (bucket.shape.target() instanceof Target.Ring) {
            return forRings;
        }
        return bucket.shape.purpose() == Claim.Purpose.MOVE ? moves : starts;
    }

    private void enterBucket(TaskEntry task, StandingClaim claim) {
        Bucket bucket = buckets.computeIfAbsent(shape(claim), shape -> new Bucket(job, shape));
        task.position = claim.position;
        task.bucket = bucket;
        if (claim.target instanceof Target.Ring) {
            world.rings.wanted();
        }
        if (bucket.tasks.isEmpty()) {
            bucket.tasks.add(task);
            awake(bucket).add(bucket);
        } else if (Bucket.BY_POSITION.compare(task, bucket.head()) < 0) {
            wake(bucket);
            awake(bucket).remove(bucket);
            bucket.tasks.add(task);
            awake(bucket).add(bucket);
        } else {
            bucket.tasks.add(task);
        }
        world.granter.lookAgain();
    }

    private void leaveBucket(TaskEntry task) {
        Bucket bucket = task.bucket;
        if (bucket == null) {
            return;
        }
        task.bucket = null;
        if (bucket.head().index != task.index) {
            bucket.tasks.remove(task);
            return;
        }
        wake(bucket);
        awake(bucket).remove(bucket);
        bucket.tasks.pollFirst();
        if (bucket.tasks.isEmpty()) {
            buckets.remove(bucket.shape);
        } else {
            awake(bucket).add(bucket);
        }
    }

    private void recount(TaskEntry task) {
        boolean ready = task.ready();
        boolean unclaimed = ready && task.claim == null && task.bucket == null && task.hold == null;
        job.ready += Boolean.compare(ready, task.countedReady);
        job.readyCpus += (long) Boolean.compare(ready, task.countedReady) * task.spec.cpus() * task.spec.ranks();
        job.unclaimed += Boolean.compare(unclaimed, task.countedUnclaimed);
        if (unclaimed && !task.countedUnclaimed) {
            world.granter.lookAgain();
        }
        task.countedReady = ready;
        task.countedUnclaimed = unclaimed;
    }
}
