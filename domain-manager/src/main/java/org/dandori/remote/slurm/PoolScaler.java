package org.dandori.remote.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.wire.Invite;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one pool asks for an allocation and when it gives one back. It has no thread or clock of its own, and
 * keeps nothing that Slurm and the domain cannot tell it again after a restart.
 */
final class PoolScaler {
    /** What a pool needs of its domain. */
    interface Domain {
        List<NodeStatus> nodes() throws IOException;

        /** CPUs wanted by tasks that could start now, and that the pool's nodes would accept. */
        long wantedCpus() throws IOException;

        Invite invite() throws IOException;

        void drain(String node) throws IOException;

        void remove(String node) throws IOException;
    }

    /** Slurm's admins ask that squeue not be called in a tight loop. */
    private static final double USUAL_POLL = 15;

    private static final double HURRIED_POLL = 2;
    private static final double FIRST_BACKOFF = 5;
    private static final double LONGEST_BACKOFF = 600;
    private static final double JOIN_PATIENCE = 180;
    /** Lets an agent send the logs of its last tasks. */
    private static final double LINGER = 2;

    private static final double NEVER = Double.POSITIVE_INFINITY;

    /** One allocation. Times are those given to {@link #step}. */
    private static final class Loan {
        Allocation allocation;
        double endsAt = NEVER;
        double absentSince = NEVER;
        double idleSince = NEVER;
        boolean worked;
        boolean draining;
        boolean released;

        Loan(Allocation allocation) {
            this.allocation = allocation;
        }
    }

    private final Pool pool;
    private final Cluster cluster;
    private final Domain domain;
    private final Consumer<String> log;
    private final Map<String, Loan> loans = new TreeMap<>();
    private double listedAt = -NEVER;
    private double retryAt = -NEVER;
    private double backoff = FIRST_BACKOFF;
    private boolean listed;
    private boolean unsettled = true;
    private String problem = "";

    PoolScaler(Pool pool, Cluster cluster, Domain domain, Consumer<String> log) {
        this.pool = pool;
        this.cluster = cluster;
        this.domain = domain;
        this.log = log;
    }

    /** Looks and acts once; {@code now} is in seconds on a steady clock. */
    void step(double now) throws IOException {
        Map<String, NodeStatus> nodes = ownNodes();
        if ((unsettled || !loans.isEmpty()) && now - listedAt >= pollInterval(nodes, now)) {
            refresh(nodes, now);
        }
        long wanted = domain.wantedCpus();
        for (Loan loan : loans.values()) {
            tend(loan, nodes.get(loan.allocation.id()), wanted, now);
        }
        if (listed && now >= retryAt && loans.size() < pool.most() && wanted > spareCpus(nodes)) {
            submit(now);
        }
    }

    /** By their job's id. */
    private Map<String, NodeStatus> ownNodes() throws IOException {
        Map<String, NodeStatus> nodes = new HashMap<>();
        for (NodeStatus node : domain.nodes()) {
            if (node.inventory().group().equals(pool.name()) && node.name().matches(pool.nodeOf("\\d+"))) {
                nodes.put(node.name().substring(pool.nodeOf("").length()), node);
            }
        }
        return nodes;
    }

    // Hurried when the domain has seen something that the last listing does not explain.
    private double pollInterval(Map<String, NodeStatus> nodes, double now) {
        boolean news = loans.values().stream().anyMatch(loan -> {
            NodeStatus node = nodes.get(loan.allocation.id());
            boolean up = node != null && node.up();
            return loan.released
                    || (up
                            ? !loan.allocation.isRunning()
                            : loan.allocation.isRunning() && now - loan.absentSince < USUAL_POLL);
        });
        return listed && (news || unsettled) ? HURRIED_POLL : USUAL_POLL;
    }

    private void refresh(Map<String, NodeStatus> nodes, double now) throws IOException {
        listedAt = now;
        Map<String, Allocation> found = new HashMap<>();
        try {
            cluster.list().forEach(allocation -> found.put(allocation.id(), allocation));
        } catch (IOException e) {
            listed = false;
            unsettled = true;
            report(String.valueOf(e.getMessage()));
            return;
        }
        if (!listed) {
            problem = "";
        }
        listed = true;
        unsettled = false;
        for (Allocation allocation : found.values()) {
            if (!allocation.hasEnded()) {
                Loan loan = loans.computeIfAbsent(allocation.id(), id -> new Loan(allocation));
                loan.allocation = allocation;
                loan.endsAt = allocation.isRunning() ? now + allocation.left() : NEVER;
            }
        }
        for (Loan loan : List.copyOf(loans.values())) {
            Allocation last = found.get(loan.allocation.id());
            if (last == null || last.hasEnded()) {
                loans.remove(loan.allocation.id());
                if (!loan.released && !loan.draining) {
                    mourn(loan.allocation.id(), last, now);
                }
            }
        }
        // Slurm has ended these nodes' processes, so their tasks need not wait out a lease to run again.
        for (String job : List.copyOf(nodes.keySet())) {
            if (!loans.containsKey(job)) {
                domain.remove(pool.nodeOf(job));
                nodes.remove(job);
            }
        }
    }

    private void mourn(String id, @Nullable Allocation last, double now) {
        String state =
                last == null ? "gone" : last.state().toLowerCase(Locale.ROOT).replace('_', ' ');
        fail("job " + id + " ended early (" + state + ")" + lastWords(id), now);
    }

    private String lastWords(String id) {
        try {
            String words = cluster.lastWords(id);
            return words.isEmpty() ? "" : ": " + words;
        } catch (IOException e) {
            return "";
        }
    }

    private void tend(Loan loan, @Nullable NodeStatus node, long wanted, double now) throws IOException {
        if (loan.released) {
            return;
        }
        boolean up = node != null && node.up();
        boolean busy = node != null && !node.running().isEmpty();
        loan.absentSince = up || !loan.allocation.isRunning() ? NEVER : Math.min(loan.absentSince, now);
        loan.idleSince =
                (up ? busy : wanted > 0 || !loan.allocation.isQueued()) ? NEVER : Math.min(loan.idleSince, now);
        if (busy && !loan.worked) {
            loan.worked = true;
            backoff = FIRST_BACKOFF;
            problem = "";
        }
        String id = loan.allocation.id();
        boolean idleTooLong = now - loan.idleSince >= pool.idle();
        if (node == null || !up) {
            if (now - loan.absentSince >= JOIN_PATIENCE) {
                fail("the agent of job " + id + " does not reach the manager" + lastWords(id), now);
                release(loan);
            } else if (idleTooLong) {
                release(loan);
            }
        } else if (loan.draining || node.admission() == Admission.DRAINED) {
            if (node.admission() == Admission.DRAINED && now - loan.idleSince >= LINGER) {
                release(loan);
            }
        } else if (idleTooLong || loan.endsAt - now <= pool.marginFor(loan.allocation)) {
            // Also when idle: a task may be starting there at this moment.
            domain.drain(node.name());
            loan.draining = true;
            log.accept("giving back job " + id + (idleTooLong ? ", which is idle" : ", whose time is nearly up"));
            if (!loan.worked && (wanted > 0 || !idleTooLong)) {
                fail(
                        idleTooLong
                                ? "no waiting task fitted job " + id + "; 'dandori why' says what they need"
                                : "job " + id + " had no more time than its margin",
                        now);
            }
        }
    }

    private void release(Loan loan) {
        try {
            cluster.cancel(loan.allocation.id());
            loan.released = true;
        } catch (IOException e) {
            report(String.valueOf(e.getMessage()));
        }
    }

    /** What is on its way. While a node stands empty, more of its kind would not help, whatever waits. */
    private long spareCpus(Map<String, NodeStatus> nodes) {
        long spare = 0;
        for (Loan loan : loans.values()) {
            NodeStatus node = nodes.get(loan.allocation.id());
            if (loan.released || loan.draining) {
                continue;
            }
            if (loan.allocation.cpus() == 0
                    || (node != null && node.up() && node.running().isEmpty())) {
                return Long.MAX_VALUE;
            }
            spare += node == null ? loan.allocation.cpus() : 0;
        }
        return spare;
    }

    private void submit(double now) throws IOException {
        Invite invite = domain.invite();
        // Even a failed sbatch may have queued the job.
        unsettled = true;
        try {
            String id = cluster.submit(invite);
            int cpus = loans.values().stream()
                    .mapToInt(loan -> loan.allocation.cpus())
                    .max()
                    .orElse(0);
            loans.put(id, new Loan(new Allocation(id, "PENDING", cpus, NEVER, NEVER, "None")));
            log.accept("submitted job " + id);
        } catch (IOException e) {
            fail(String.valueOf(e.getMessage()), now);
        }
    }

    private void fail(String what, double now) {
        retryAt = now + backoff;
        report(what + "; the next try comes no sooner than " + Durations.format(backoff) + " after");
        backoff = Math.min(2 * backoff, LONGEST_BACKOFF);
    }

    private void report(String what) {
        if (!what.equals(problem)) {
            log.accept(what);
        }
        problem = what;
    }

    /** Gives everything back at once. */
    void releaseAll() throws IOException {
        for (Allocation allocation : cluster.list()) {
            if (!allocation.hasEnded()) {
                cluster.cancel(allocation.id());
            }
        }
        for (NodeStatus node : ownNodes().values()) {
            domain.remove(node.name());
        }
    }

    PoolRequest.PoolStatus status() {
        List<String> queued = new ArrayList<>();
        int running = 0;
        for (Loan loan : loans.values()) {
            if (!loan.released && loan.allocation.isQueued()) {
                queued.add(loan.allocation.reason());
            } else if (!loan.released) {
                running++;
            }
        }
        return new PoolRequest.PoolStatus(pool.name(), pool.most(), running, queued, problem);
    }
}
