package benchmarks.department;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.TeamProfile;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.policy.Node;
import org.dandori.simulator.Result;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.Span;
import org.dandori.table.Task;

/** What one run came to, worked out from what the nodes did and not from the manager's own books. */
final class Figures {
    /** Shares are looked at so often. */
    private static final double STEP = 300;

    /** By team: its part of the shared room, and what it was due, over the times at which two teams or more waited. */
    final double[] used = new double[Department.TEAMS.size()];

    final double[] due = new double[Department.TEAMS.size()];

    /** The part of the shared room that was with the wrong team, on average over those times. */
    double misplaced;

    /** The part of all time that those are. */
    double contended;

    /** The part of all nodes' CPUs that computed, on average. */
    double busy;

    /** From a job's arrival to its first start: for every job, and for those whose user had nothing else. */
    final List<Double> waits = new ArrayList<>();

    final List<Double> waitsOfIdleUsers = new ArrayList<>();

    /** The same where its user's own node was open, and had room but for borrowers. */
    final List<Double> waitsOfOwners = new ArrayList<>();

    /** How long each freeze lasted. */
    final List<Double> freezes = new ArrayList<>();

    /** CPU-seconds: all, those of which nothing was kept, and of those the ones that went down with a node. */
    double computed;

    double lost;
    double lostWithNodes;

    final long failedJobs;

    private final RunConditions conditions;
    private final Result result;
    private final Map<String, RunConditions.Job> jobs;
    private final Map<String, RunConditions.Machine> machines;
    private final Map<String, String> teams;

    Figures(RunConditions conditions, Result result, double seconds) {
        this.conditions = conditions;
        this.result = result;
        jobs = conditions.jobs().stream()
                .collect(Collectors.toMap(job -> job.table().name(), job -> job));
        machines = conditions.machines().stream()
                .collect(Collectors.toMap(each -> each.node().name(), each -> each));
        teams = conditions.users().stream().collect(Collectors.toMap(UserProfile::name, UserProfile::team));
        failedJobs = result.failedJobs();
        countShares((int) (seconds / STEP));
        countWaits();
        result.spans().forEach(this::countWork);
    }

    private void countShares(int steps) {
        double[][] shared = new double[steps][used.length];
        double[][] waiting = new double[steps][used.length];
        double cpus = machines.values().stream()
                .mapToInt(machine -> machine.node().capacity().cpus())
                .sum();
        for (Span span : result.spans()) {
            RunConditions.Job job = job(span);
            int team = teamOf(job.user());
            double weight =
                    owns(job.user(), span.node()) ? 0 : span.cpus() * node(span).speed();
            // A task waits whenever it does not compute, from its job's arrival until it is done.
            for (int step = step(job.arrives());
                    span.outcome() == Span.Outcome.DONE && step < Math.min(steps, step(span.finish()));
                    step++) {
                waiting[step][team] += span.cpus();
            }
            for (int step = step(span.start()); step < Math.min(steps, step(span.finish())); step++) {
                if (!span.isFrozenAt(step * STEP)) {
                    waiting[step][team] -= span.cpus();
                    shared[step][team] += weight;
                    busy += span.cpus() / cpus / steps;
                }
            }
        }
        double all = 0;
        for (int step = 0; step < steps; step++) {
            if (Arrays.stream(waiting[step]).filter(count -> count > 0).count() >= 2) {
                double[] fair = fairParts(shared[step], waiting[step]);
                contended += 1.0 / steps;
                for (int team = 0; team < used.length; team++) {
                    all += shared[step][team];
                    used[team] += shared[step][team];
                    due[team] += fair[team];
                    misplaced += Math.max(0, shared[step][team] - fair[team]);
                }
            }
        }
        for (int team = 0; team < used.length; team++) {
            used[team] /= all;
            due[team] /= all;
        }
        misplaced /= all;
    }

    /** Divides the room in use by the shares. What a team has no tasks for goes to the others, by theirs. */
    private static double[] fairParts(double[] used, double[] waiting) {
        double room = Arrays.stream(used).sum();
        double shares =
                Department.TEAMS.stream().mapToDouble(TeamProfile::share).sum();
        double[] parts = new double[used.length];
        for (int team : IntStream.range(0, used.length)
                .boxed()
                .sorted(Comparator.comparingDouble(team -> (used[team] + waiting[team]) / share(team)))
                .toList()) {
            parts[team] = Math.min(used[team] + waiting[team], room * share(team) / shares);
            room -= parts[team];
            shares -= share(team);
        }
        return parts;
    }

    private void countWaits() {
        Map<String, Double> firstStarts = new HashMap<>();
        result.spans().forEach(span -> firstStarts.merge(span.job(), span.start(), Math::min));
        Map<String, List<Span>> byNode = result.spans().stream().collect(Collectors.groupingBy(Span::node));
        for (Result.Job job : result.jobs()) {
            double wait = requireNonNull(firstStarts.get(job.name())) - job.arrived();
            Task task = requireNonNull(jobs.get(job.name())).table().tasks().get(0);
            waits.add(wait);
            if (result.jobs().stream()
                    .noneMatch(other -> other.user().equals(job.user())
                            && !other.equals(job)
                            && other.arrived() <= job.arrived() + wait
                            && other.finished() > job.arrived())) {
                waitsOfIdleUsers.add(wait);
            }
            if (machines.keySet().stream()
                    .anyMatch(node -> owns(job.user(), node)
                            && isOpen(node, job.arrived())
                            && hasRoomForOwner(node, byNode.getOrDefault(node, List.of()), task, job.arrived()))) {
                waitsOfOwners.add(wait);
            }
        }
    }

    private boolean isOpen(String node, double time) {
        double quiet = requireNonNull(conditions.rules().resumeAfter());
        return incidents(node).stream()
                .noneMatch(each -> each.at() <= time && time <= each.at() + each.seconds() + quiet);
    }

    private boolean hasRoomForOwner(String node, List<Span> spans, Task task, double time) {
        Node has = requireNonNull(machines.get(node)).node();
        long cpus = (long) has.capacity().cpus() - task.cpus();
        long memory = has.capacity().memory() - task.memory();
        for (Span span : spans) {
            if (span.start() < time && time < span.finish() && owns(job(span).user(), node)) {
                cpus -= span.cpus();
                memory -= job(span).table().tasks().get(0).memory();
            }
        }
        return cpus >= 0 && memory >= 0;
    }

    private void countWork(Span span) {
        double frozen = 0;
        for (Span.Freeze freeze : span.freezes()) {
            freezes.add(freeze.finish() - freeze.start());
            frozen += freeze.finish() - freeze.start();
        }
        double work = (span.finish() - span.start() - frozen) * span.cpus();
        computed += work;
        if (span.outcome() == Span.Outcome.LOST) {
            lost += work;
            boolean wentDown = incidents(span.node()).stream()
                    .anyMatch(each -> each.kind() == RunConditions.Incident.Kind.FAIL
                            && Math.abs(each.at() - span.finish()) < 1e-3);
            lostWithNodes += wentDown ? work : 0;
        }
    }

    private List<RunConditions.Incident> incidents(String node) {
        List<RunConditions.Incident> all = new ArrayList<>();
        requireNonNull(machines.get(node)).incidents().forEach(some -> some.forEach(all::add));
        return all;
    }

    private boolean owns(String user, String node) {
        String owner = conditions.sharing().owners().getOrDefault(node, "");
        return owner.equals(user) || owner.equals(teams.get(user));
    }

    private int teamOf(String user) {
        return Department.TEAMS.stream().map(TeamProfile::name).toList().indexOf(teams.get(user));
    }

    private RunConditions.Job job(Span span) {
        return requireNonNull(jobs.get(span.job()));
    }

    private Node node(Span span) {
        return requireNonNull(machines.get(span.node())).node();
    }

    private static double share(int team) {
        return Department.TEAMS.get(team).share();
    }

    /** The first step at or after that time. */
    private static int step(double time) {
        return (int) Math.ceil(time / STEP);
    }
}
