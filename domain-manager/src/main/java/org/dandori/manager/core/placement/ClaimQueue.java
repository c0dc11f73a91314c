package org.dandori.manager.core.placement;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.dandori.manager.core.state.Amount;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.LiveRun;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.World;
import org.dandori.policy.Claim;
import org.dandori.policy.Target;
import org.jspecify.annotations.Nullable;

/** One job's claims, with those that could be granted now sorted into sets. */
public final class ClaimQueue {
    private static final Comparator<ClaimSet> BY_HEAD =
            Comparator.comparing(set -> set.entries.first(), QueueEntry.ORDER);

    private final World world;
    private final ClaimQueues all;
    private final JobEntry job;
    private final ExpectedMemory expectedMemory;
    /** By the task's index. */
    private final List<@Nullable QueueEntry> entries;
    /** The tasks that are counted as ready and unclaimed, and have needed no entry yet. */
    private final BitSet untouched = new BitSet();

    /** What running attempts were granted on, to put back if they are recalled. */
    private final Map<TaskEntry, StandingClaim> granted = new HashMap<>();
    /** The claims that another part is finding a node for. */
    private final Map<TaskEntry, ClaimSet.Shape> delegated = new LinkedHashMap<>();

    private final Map<ClaimSet.Shape, ClaimSet> sets = new LinkedHashMap<>();

    // Moves are apart, as they go on when the job or its user is at a limit.
    private final TreeSet<ClaimSet> moves = new TreeSet<>(BY_HEAD);
    private final TreeSet<ClaimSet> starts = new TreeSet<>(BY_HEAD);

    // These are delegated, and not served by the pass of grants.
    private final TreeSet<ClaimSet> forRings = new TreeSet<>(BY_HEAD);

    private final Set<TaskEntry> claimed = new LinkedHashSet<>();
    /** Tasks without a claim go to any node. */
    public boolean rest;

    public int ready;
    public long readyCpus;
    public int unclaimed;

    /** Since when it has had ready tasks without a break. */
    double waitingSince;
    /** When its user's quota was last seen to keep it from starting tasks; 0 if it does not now. */
    private double overQuotaAt;

    ClaimQueue(World world, ClaimQueues all, JobEntry job) {
        this.world = world;
        this.all = all;
        this.job = job;
        expectedMemory = new ExpectedMemory(world);
        entries = new ArrayList<>(job.graph.size());
    }

    public QueueEntry entry(TaskEntry task) {
        while (entries.size() <= task.index) {
            entries.add(null);
        }
        QueueEntry entry = entries.get(task.index);
        if (entry == null) {
            entry = new QueueEntry(task);
            entry.ready = untouched.get(task.index);
            entry.unclaimed = entry.ready;
            untouched.clear(task.index);
            entries.set(task.index, entry);
        }
        return entry;
    }

    /** Takes in all the job's tasks. */
    void open() {
        for (TaskEntry task : job.graph.tasks) {
            boolean known =
                    untouched.get(task.index) || (task.index < entries.size() && entries.get(task.index) != null);
            if (known || rest || task.hasRow() || !task.ready()) {
                update(task);
            } else {
                untouched.set(task.index);
                waitingSince = ready == 0 ? world.now : waitingSince;
                ready++;
                readyCpus += (long) task.like().cpus() * task.like().ranks();
                unclaimed++;
                world.requestGrants();
            }
        }
    }

    public boolean wantsRoom() {
        return ready > 0 && job.mayStart();
    }

    /** Adds up the time during which its user's quota keeps ready tasks from starting. */
    public void noteQuota() {
        job.quotaSeconds += overQuotaAt > 0 ? world.now - overQuotaAt : 0;
        Amount left = job.user.quotaLeft();
        boolean over = wantsRoom()
                && !job.atLimit()
                && (left.cpus() <= 0
                        || sets().stream()
                                .limit(8)
                                .map(set -> set.head().spec())
                                .anyMatch(task -> left.count(Amount.of(task)) < task.ranks()));
        overQuotaAt = over ? world.now : 0;
    }

    void granted(LiveAttempt attempt) {
        if (!attempt.copy) {
            granted.compute(attempt.task, (task, earlier) -> entry(task).claim);
        }
        forget(attempt.task);
    }

    void recalled(LiveAttempt attempt) {
        StandingClaim claim = granted.get(attempt.task);
        if (claim != null && !attempt.copy && job.leased) {
            place(claim);
        }
    }

    /** @param shape null when the other part gives the claim back */
    public void delegate(TaskEntry task, ClaimSet.@Nullable Shape shape) {
        delegated.compute(task, (key, before) -> shape);
    }

    public Collection<ClaimSet> sets() {
        return sets.values();
    }

    public Collection<ClaimSet> ringSets() {
        return forRings;
    }

    /** The first task of each sort that could start, those that go round a ring included. */
    List<TaskEntry> firstWaiting(int most) {
        return ready == 0
                ? List.of()
                : Stream.concat(
                                delegated.keySet().stream().limit(most / 2),
                                sets.values().stream().sorted(BY_HEAD).map(ClaimSet::head))
                        .limit(most)
                        .toList();
    }

    /** How many of the job's ready tasks come before this claim's. It costs as much as there are. */
    int readyBefore(StandingClaim claim) {
        QueueEntry probe = new QueueEntry(claim.task);
        probe.position = claim.position;
        long planned = claimed.stream()
                .map(this::entry)
                .filter(entry -> entry.ready
                        && entry.set == null
                        && entry.claim != null
                        && entry.claim.position < claim.position)
                .count();
        return (int) planned
                + sets.values().stream()
                        .mapToInt(set -> set.entries.headSet(probe).size())
                        .sum();
    }

    /** The first set that is worth trying. */
    public @Nullable ClaimSet next(boolean mayGrow) {
        if (!moves.isEmpty()) {
            return moves.first();
        }
        return mayGrow && !starts.isEmpty() ? starts.first() : null;
    }

    public void place(StandingClaim claim) {
        TaskEntry task = claim.task;
        forget(task);
        entry(task).claim = claim;
        claimed.add(task);
        task.gpuModel = claim.gpuModel;
        claim.unstarted = 0;
        for (TaskEntry leader : claim.behind) {
            if (leader.pending()) {
                claim.unstarted++;
                QueueEntry entry = entry(leader);
                if (entry.followers.isEmpty()) {
                    entry.followers = new ArrayList<>(1);
                }
                entry.followers.add(claim);
            }
        }
        update(task);
    }

    public void withdraw(TaskEntry task) {
        forget(task);
        update(task);
    }

    public void withdrawAll() {
        List<TaskEntry> tasks = List.copyOf(claimed);
        tasks.forEach(this::forget);
        tasks.forEach(this::update);
    }

    public void setRest(boolean value) {
        if (rest != value) {
            rest = value;
            job.graph.tasks.stream()
                    .filter(task -> task.ready() && entry(task).claim == null)
                    .forEach(this::update);
        }
    }

    /** Drops the task's claim. The caller updates the task afterwards. */
    public void forget(TaskEntry task) {
        StandingClaim claim = entry(task).claim;
        if (claim != null) {
            entry(task).claim = null;
            claimed.remove(task);
            task.gpuModel = "";
            for (TaskEntry leader : claim.behind) {
                QueueEntry entry = leader.index < entries.size() ? entries.get(leader.index) : null;
                if (entry != null && !entry.followers.isEmpty()) {
                    entry.followers.remove(claim);
                }
            }
        }
    }

    /** Puts the task where its state and claim now say. */
    public void update(TaskEntry task) {
        QueueEntry entry = entry(task);
        leaveSet(entry);
        if (entry.claim != null
                && (task.state().ended()
                        || (entry.claim.purpose == Claim.Purpose.START)
                                != task.live().isEmpty())) {
            forget(task);
        }

        StandingClaim effective = grantable(task);
        ClaimSet.Shape out = delegated.get(task);
        if (out != null && (effective == null || !shape(effective).equals(out))) {
            all.delegationEnded.send(task);
        }
        if (effective != null && task.reservation == null && !delegated.containsKey(task)) {
            enterSet(entry, effective);
        }
        recount(entry);
        if (!entry.followers.isEmpty() && !task.pending()) {
            List<StandingClaim> followers = entry.followers;
            entry.followers = List.of();
            for (StandingClaim follower : followers) {
                if (--follower.unstarted == 0) {
                    update(follower.task);
                }
            }
        }
        // A copy that has lost its race may still be queued for a move, until it is told to stop.
        if (task.state().ended() && task.live().isEmpty()) {
            entries.set(task.index, null);
            granted.remove(task);
        }
    }

    /** The claim, the scheduler's or an implied one, that lacks only room. */
    @Nullable
    StandingClaim grantable(TaskEntry task) {
        StandingClaim claim = entry(task).claim;
        if (task.ready()) {
            if (task.phase() instanceof Phase.Parked) {
                return implied(task, Claim.Purpose.START, claim != null ? claim.target : Target.ANY, -Double.MAX_VALUE);
            }
            if (claim != null) {
                return claim.unstarted == 0 ? claim : null;
            }
            return rest ? implied(task, Claim.Purpose.START, Target.ANY, task.index) : null;
        }
        LiveAttempt attempt = task.soleAttempt();
        if (attempt == null || attempt.suspendedByUser() || attempt.awaiting.get()) {
            return null;
        }
        if (claim != null && claim.unstarted == 0) {
            return claim;
        }
        return attempt.movesAnywhere ? implied(task, Claim.Purpose.MOVE, Target.ANY, -Double.MAX_VALUE) : null;
    }

    public ClaimSet.Shape shape(StandingClaim claim) {
        return shape(claim, all.snapshotNodes.toAvoid(claim.task));
    }

    /** @param unable the nodes to leave out because they cannot restore the task */
    public ClaimSet.Shape shape(StandingClaim claim, Set<String> unable) {
        TaskEntry task = claim.task;
        Set<String> avoid = job.unfit.nodes(task);
        if (!unable.isEmpty()) {
            avoid = new TreeSet<>(avoid);
            avoid.addAll(unable);
        }
        if (!task.live().isEmpty()) {
            avoid = new TreeSet<>(avoid);
            for (LiveRun run : task.live().get(0).runs) {
                // The other ranks of a task may come back to where they were.
                if (task.like().ranks() == 1 || !run.node.open()) {
                    avoid.add(run.node.name);
                }
            }
        }
        Set<String> owned = NodeOwners.closedTo(task, world);
        if (!owned.isEmpty()) {
            avoid = new TreeSet<>(avoid);
            avoid.addAll(owned);
        }
        Set<String> tooSmall = expectedMemory.nodesTooSmall(task, avoid);
        if (!tooSmall.isEmpty()) {
            avoid = new TreeSet<>(avoid);
            avoid.addAll(tooSmall);
        }
        if (!task.closingNodes.isEmpty()) {
            avoid = new TreeSet<>(avoid);
            avoid.addAll(task.closingNodes);
        }
        boolean narrowed = !owned.isEmpty()
                || !unable.isEmpty()
                || !task.closingNodes.isEmpty()
                || !tooSmall.isEmpty()
                || task.limits() != null;
        Target target = ClaimTargets.effective(world, claim, avoid, narrowed);
        return ClaimSet.Shape.of(claim.purpose, target, task, job.abilityNeeds.of(task.like()), avoid);
    }

    /** Whether the set's first task still belongs there; if not, it is moved. Unfit nodes are left out this lazily. */
    public boolean confirm(ClaimSet set) {
        TaskEntry task = set.head();
        StandingClaim claim = grantable(task);
        if (claim != null && shape(claim).equals(set.shape)) {
            return true;
        }
        update(task);
        return false;
    }

    void sleep(ClaimSet set) {
        awake(set).remove(set);
        set.asleep = true;
    }

    void wake(ClaimSet set) {
        if (set.asleep) {
            set.asleep = false;
            all.woken(set);
            awake(set).add(set);
            world.requestGrants();
        }
    }

    public void wakeAll() {
        sets.values().forEach(this::wake);
        all.roomWanted.send(job);
    }

    private static StandingClaim implied(TaskEntry task, Claim.Purpose purpose, Target target, double position) {
        return new StandingClaim(task, purpose, target, position, List.of());
    }

    private Set<ClaimSet> awake(ClaimSet set) {
        if (set.shape.target() instanceof Target.Ring) {
            return forRings;
        }
        return set.shape.purpose() == Claim.Purpose.MOVE ? moves : starts;
    }

    private void enterSet(QueueEntry entry, StandingClaim claim) {
        ClaimSet set = sets.computeIfAbsent(shape(claim), shape -> new ClaimSet(this, shape));
        entry.position = claim.position;
        entry.set = set;
        if (claim.target instanceof Target.Ring) {
            all.ringWanted.send(entry.task);
        }
        boolean first = set.entries.isEmpty() || QueueEntry.ORDER.compare(entry, set.entries.first()) < 0;
        if (first && !set.entries.isEmpty()) {
            wake(set);
            awake(set).remove(set);
        }
        set.entries.add(entry);
        if (first) {
            awake(set).add(set);
        }
        all.roomWanted.send(job);
        world.requestGrants();
    }

    private void leaveSet(QueueEntry entry) {
        ClaimSet set = entry.set;
        if (set == null) {
            return;
        }
        entry.set = null;
        if (!set.head().equals(entry.task)) {
            set.entries.remove(entry);
            return;
        }
        wake(set);
        awake(set).remove(set);
        set.entries.pollFirst();
        if (set.entries.isEmpty()) {
            sets.remove(set.shape);
        } else {
            awake(set).add(set);
        }
    }

    private void recount(QueueEntry entry) {
        TaskEntry task = entry.task;
        boolean isReady = task.ready();
        boolean isUnclaimed = isReady && entry.claim == null && entry.set == null && task.reservation == null;
        waitingSince = ready == 0 ? world.now : waitingSince;
        ready += Boolean.compare(isReady, entry.ready);
        readyCpus += (long) Boolean.compare(isReady, entry.ready)
                * task.like().cpus()
                * task.like().ranks();
        unclaimed += Boolean.compare(isUnclaimed, entry.unclaimed);
        if (isUnclaimed && !entry.unclaimed) {
            world.requestGrants();
        }
        entry.ready = isReady;
        entry.unclaimed = isUnclaimed;
    }
}
