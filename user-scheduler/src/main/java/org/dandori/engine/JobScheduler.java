package org.dandori.engine;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.dandori.estimates.JobEstimates;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.policies.Policies;
import org.dandori.policy.Budget;
import org.dandori.policy.Changes;
import org.dandori.policy.Claim;
import org.dandori.policy.Decision;
import org.dandori.policy.Estimates;
import org.dandori.policy.JobView;
import org.dandori.policy.Node;
import org.dandori.policy.Policy;
import org.dandori.policy.Target;
import org.dandori.policy.TaskView;
import org.jspecify.annotations.Nullable;

/**
 * Runs one job's policy. News queues up here while the policy thinks, so that each job can take its {@link #turn}s on
 * a thread of its own. If the policy fails, the job goes on under {@code fifo}.
 */
final class JobScheduler {
    /** How long a custom policy may leave its whole job idle beside free nodes without asking to be called again. */
    private static final double PATIENCE = 10;

    /** More than {@code auto} ever plans whole. */
    private static final int LEAST_WINDOW = 6000;

    private final String id;
    private final Setup setup;
    private final NodeMirror nodes;
    private final Supplier<List<JobView>> others;
    private final double origin;
    private final int maxRunning;
    private final JobEstimates estimates;
    private final JobMirror mirror;
    private final Predictor predictor;
    private final TaskLengths lengths = new TaskLengths();

    // Shared with the engine's thread, and guarded by this.
    private final List<ToScheduler.JobDelta> inbox = new ArrayList<>();
    private String wanted;
    private int swaps;
    private @Nullable String refusal;
    private @Nullable Policy policy;
    private boolean ended;

    // The turn's own.
    private int swapsSeen;
    private @Nullable String serving;

    /** The policy asked for, or else the user's default as it was when the job got its policy. */
    private String intended = "";

    private boolean first;
    private boolean tableOrder;
    private boolean planned;
    private long shape = -1;
    private long pace = -1;
    private double callAt = Double.POSITIVE_INFINITY;
    private double giveUpAt = Double.POSITIVE_INFINITY;
    private final BitSet claimed = new BitSet();

    JobScheduler(
            ToScheduler.JobDelta delta,
            JobSpec spec,
            double now,
            Setup setup,
            NodeMirror nodes,
            Estimates stated,
            Supplier<List<JobView>> others) {
        this.id = delta.job();
        this.wanted = delta.policy();
        this.origin = now;
        this.setup = setup;
        this.nodes = nodes;
        this.others = others;
        maxRunning = spec.maxRunning() > 0 ? spec.maxRunning() : Integer.MAX_VALUE;
        estimates = new JobEstimates(stated, setup.history());
        mirror = new JobMirror(spec, estimates, nodes, origin);
        predictor = new Predictor(origin);
    }

    String id() {
        return id;
    }

    synchronized void offer(ToScheduler.JobDelta delta) {
        inbox.add(delta);
        if (delta.ended()) {
            end();
        } else if (!delta.policy().equals(wanted)) {
            wanted = delta.policy();
            swaps++;
            replacePolicy(null);
        }
    }

    synchronized void refused(String reason) {
        refusal = reason;
    }

    synchronized void end() {
        ended = true;
        replacePolicy(null);
    }

    synchronized boolean hasEnded() {
        return ended;
    }

    synchronized boolean hasNews() {
        return !inbox.isEmpty() || refusal != null;
    }

    private synchronized void replacePolicy(@Nullable Policy next) {
        if (policy instanceof ExternalPolicy external) {
            external.close();
        }
        policy = next;
    }

    /** On the manager's clock. Not to be asked during a turn. */
    double wakeAt() {
        return Math.min(Math.min(callAt, giveUpAt), origin + Math.min(predictor.wakeAt(), lengths.wakeAt()));
    }

    /** This job as another job's policy sees it, on that one's thread. */
    JobView asOther(double now, List<Node> present) {
        TaskMirror taskMirror = mirror.frozen();
        return new MirrorView(
                id,
                now - origin,
                taskMirror,
                present,
                Changes.NONE,
                maxRunning,
                taskMirror::file,
                List::of,
                estimates,
                Budget.steps(0),
                setup.seed(id));
    }

    /** Takes in the news and lets the policy answer it. One turn at a time. */
    List<FromScheduler> turn(double now, NodeMirror.Moment moment, boolean nodesMoved) {
        List<ToScheduler.JobDelta> deltas;
        String asked;
        String refused;
        boolean dismissed;
        synchronized (this) {
            deltas = List.copyOf(inbox);
            inbox.clear();
            asked = wanted;
            swapsSeen = swaps;
            refused = refusal;
            refusal = null;
            dismissed = policy == null;
        }
        boolean otherNodes = moment.shape() != shape;
        boolean otherEstimates = moment.pace() != pace;
        shape = moment.shape();
        pace = moment.pace();
        for (ToScheduler.JobDelta delta : deltas) {
            JobMirror.News news = mirror.apply(delta);
            otherNodes |= news.bars();
            otherEstimates |= news.files();
        }
        if (dismissed) {
            intended = intendedPolicy(asked);
        }
        boolean grown = mirror.showSweep(sweepWindow(intended, moment));
        otherEstimates |= estimates.refresh();
        // One task at a time gains nothing by guesses, and may well rely on the table's order.
        if (setup.guessesWork(id) && !tableOrder && maxRunning > 1) {
            TaskMirror tasks = mirror.taskMirror();
            otherEstimates |= estimates.guess(now - origin, tasks.tasks(), tasks::file, nodes::lastSeen);
        }
        List<FromScheduler> out = new ArrayList<>();
        if (hasEnded()) {
            return out;
        }
        boolean news = grown || !deltas.isEmpty() || nodesMoved || now >= callAt || now >= origin + lengths.wakeAt();
        try {
            if (dismissed) {
                serving = asked;
                begin(asked.isEmpty() ? setup.defaultPolicy() : asked, "", out);
            } else if (refused != null && planned) {
                throw new PolicyFailure("its plan was refused: " + refused);
            } else if (now >= giveUpAt) {
                requireNoStall(moment.nodes());
            }
            if (news || first) {
                call(now, moment, otherNodes, otherEstimates, out);
            }
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError | AssertionError e) {
            if (superseded()) {
                return List.of();
            }
            String cause = e instanceof PolicyFailure || e instanceof InputException ? e.getMessage() : describe(e);
            out.removeIf(message -> !(message instanceof FromScheduler.Lengths));
            begin(Policies.FALLBACK, "the policy " + serving + " failed: " + cause, out);
            call(now, moment, true, true, out);
        }
        if (setup.predicts()) {
            predictor.tell(
                    view(now, moment, Changes.NONE),
                    mirror.progress(),
                    mirror.taskMirror().unfinished(),
                    mirror.hidden(),
                    out);
        }
        return superseded() ? List.of() : out;
    }

    private String intendedPolicy(String asked) {
        try {
            return asked.isEmpty() ? setup.defaultPolicy() : asked;
        } catch (InputException damaged) {
            // It is reported when the policy is begun.
            return "";
        }
    }

    /** These two would start a sweep's tasks in their order anyway. Any other policy is shown them all. */
    private int sweepWindow(String name, NodeMirror.Moment moment) {
        if (mirror.hidden() == 0 || !name.matches("(?i)(auto|fifo)(:.*)?")) {
            return Integer.MAX_VALUE;
        }
        return LEAST_WINDOW
                + 2
                        * moment.nodes().stream()
                                .mapToInt(node -> node.capacity().cpus())
                                .sum();
    }

    private static String describe(Throwable error) {
        StackTraceElement[] trace = error.getStackTrace();
        return error + (trace.length == 0 ? "" : " at " + trace[0]);
    }

    private synchronized boolean superseded() {
        return ended || swaps != swapsSeen;
    }

    private void begin(String name, String problem, List<FromScheduler> out) {
        serving = name;
        first = true;
        planned = false;
        // The manager knows table order itself, which saves a claim for every task.
        tableOrder = name.equalsIgnoreCase(Policies.FALLBACK);
        Policy loaded = tableOrder ? JobScheduler::movesOnly : setup.load(name);
        synchronized (this) {
            replacePolicy(loaded);
            if (superseded()) {
                replacePolicy(null);
            }
        }
        out.add(new FromScheduler.PolicyReport(id, name, problem));
    }

    private static Decision movesOnly(JobView job) {
        List<Claim> moves = job.changes().leaving().stream()
                .map(task -> Claim.move(task.id(), Target.ANY))
                .toList();
        return Decision.change(moves, List.of());
    }

    private void call(
            double now, NodeMirror.Moment moment, boolean otherNodes, boolean otherEstimates, List<FromScheduler> out) {
        Policy current;
        synchronized (this) {
            current = policy;
        }
        if (current == null) {
            return;
        }
        Changes changes = mirror.taskMirror().takeChanges(first, otherNodes, otherEstimates);
        JobView view = view(now, moment, changes);
        lengths.tell(view, out);
        Decision decision = current.decide(view);
        if (decision == null) {
            throw new PolicyFailure("it returned null; Decision.keep() changes nothing");
        }
        PlanMessages.check(decision, mirror.taskMirror(), nodes);
        if (first && !decision.replace()) {
            // The last policy's claims must not outlive it.
            decision = new Decision(
                    true,
                    decision.claims(),
                    List.of(),
                    decision.forecast(),
                    decision.callAgainIn(),
                    decision.replicas());
        }
        PlanMessages.write(id, decision, tableOrder, out);
        planned |= decision.changesClaims() && !tableOrder;
        callAt = now + decision.callAgainIn();
        if (setup.predicts()) {
            predictor.afterCall(decision.forecast(), changes.nodes() || changes.estimates());
        }
        first = false;
        if (current instanceof ExternalPolicy) {
            watchForStall(now, changes, decision);
        } else {
            giveUpAt = Double.POSITIVE_INFINITY;
        }
    }

    private JobView view(double now, NodeMirror.Moment moment, Changes changes) {
        return new MirrorView(
                id,
                now - origin,
                mirror.taskMirror(),
                moment.nodes(),
                changes,
                maxRunning,
                mirror.taskMirror()::file,
                others,
                estimates,
                setup.budget(predictor.lastFinish()),
                setup.seed(id));
    }

    private void watchForStall(double now, Changes changes, Decision decision) {
        if (decision.replace()) {
            claimed.clear();
        }
        changes.changed().stream().filter(task -> task.attempts() > 0).forEach(task -> claimed.clear(task.index()));
        decision.withdrawn().stream()
                .flatMap(task -> Stream.ofNullable(mirror.taskMirror().find(task)))
                .forEach(task -> claimed.clear(task.index()));
        decision.claims()
                .forEach(claim ->
                        claimed.set(mirror.taskMirror().task(claim.task()).index()));
        boolean idle = mirror.taskMirror().standsStill() && decision.callAgainIn() == Double.POSITIVE_INFINITY;
        giveUpAt = idle ? Math.min(giveUpAt, now + PATIENCE) : Double.POSITIVE_INFINITY;
    }

    private void requireNoStall(List<Node> present) {
        giveUpAt = Double.POSITIVE_INFINITY;
        if (!mirror.taskMirror().standsStill()) {
            return;
        }
        for (TaskView task : mirror.taskMirror().ready()) {
            if (!claimed.get(task.index())
                    && present.stream()
                            .anyMatch(node -> task.canUse(node) && node.free().equals(node.capacity()))) {
                throw new PolicyFailure("it placed no claim for the ready task " + Printable.quote(task.id()) + " in "
                        + Durations.format(PATIENCE) + ", while none of the job ran and a node was idle");
            }
        }
    }
}
