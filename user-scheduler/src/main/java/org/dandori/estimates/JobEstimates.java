package org.dandori.estimates;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.dandori.policy.Estimates;
import org.dandori.policy.GpuChoice;
import org.dandori.policy.Node;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * One job's estimates: the stated ones, corrected by earlier jobs and then by this job's own finished tasks. They
 * change only in {@link #refresh}, so a policy sees the same figures throughout a call. One thread at a time may teach
 * it.
 */
public final class JobEstimates implements Estimates {
    /** A smaller change is not worth a new plan. */
    private static final double NOTICEABLE = 1.1;
    /** Tasks that have run before err differently from others of their kind, so they are a kind of their own. */
    private static final String REPEATED = "\0";

    private static final double SHORTEST_RUN = 1e-4;

    private final Estimates stated;
    private final History history;
    private final Rates earlier;
    private final Map<String, Known> known = new ConcurrentHashMap<>();
    private final Observations observations = new Observations();
    private final Guesses guesses = new Guesses();
    private volatile Set<String> sharing = Set.of();
    private double secondsTaken;
    private double secondsStated;
    private volatile Corrections corrections = new Corrections(Rates.NONE, 1);

    private record Known(String kind, double factor) {}

    /** @param scale for kinds that have never run: {@code work} is relative, so they share the job's unit */
    private record Corrections(Rates rates, double scale) {}

    public JobEstimates(Estimates stated, History history) {
        this.stated = stated;
        this.history = history;
        this.earlier = history.rates();
    }

    /** These nodes see the job's folder, so nothing is copied between them. */
    public void shareFolder(List<String> nodes) {
        sharing = Set.copyOf(nodes);
    }

    /** Looks up how long this very task took the last time. */
    public void introduce(Task task) {
        guesses.introduce(task);
        History.LastRun last = history.lastRun(task);
        if (last != null) {
            double factor = last.factor() / earlier.ofNode(LearningKeys.kind(task), last.node());
            known.put(task.id(), new Known(REPEATED + LearningKeys.kind(task), factor));
        }
    }

    @Override
    public double seconds(Task task, Node node) {
        if (task.gpus() == 0) {
            return secondsOn(task, node);
        }
        return GpuChoice.options(node.gpus(), task).stream()
                .mapToDouble(places -> secondsOn(task, node.onGpus(places)))
                .min()
                .orElseGet(() -> secondsOn(task, node));
    }

    /** @param node with only the GPUs that the task would have */
    private double secondsOn(Task task, Node node) {
        Known before = known.isEmpty() ? null : known.get(task.id());
        double expected = fromEarlierJobs(task, node, before);
        Guesses.Fit fit = guesses.fit();
        Length guess = fit.lengths().get(task.id());
        if (guess != null) {
            return expected
                    * guess.mean()
                    * fit.rates().ofNode(LearningKeys.kind(task), LearningKeys.place(task, node));
        }
        Corrections now = corrections;
        if (now.rates().kinds().isEmpty()) {
            return expected;
        }
        String kind = before == null ? LearningKeys.kind(task) : before.kind();
        return expected * kindFactor(now, kind) * now.rates().ofNode(kind, LearningKeys.place(task, node));
    }

    @Override
    public double spread(Task task) {
        Length guess = guesses.fit().lengths().get(task.id());
        return guess == null ? 0 : guess.spread();
    }

    private double fromEarlierJobs(Task task, Node node, @Nullable Known before) {
        double plain = stated.seconds(task, node);
        if (before != null) {
            return unit(plain, node)
                    * before.factor()
                    * earlier.ofNode(LearningKeys.kind(task), LearningKeys.place(task, node));
        }
        return earlier.kinds().isEmpty()
                ? plain
                : plain
                        * earlier.ofKind(LearningKeys.kind(task), 1)
                        * earlier.ofNode(LearningKeys.kind(task), LearningKeys.place(task, node));
    }

    private double kindFactor(Corrections from, String kind) {
        Rates.Kind seen = from.rates().kinds().get(kind);
        if (seen != null) {
            return seen.factor();
        }
        return kind.startsWith(REPEATED) || earlier.kinds().containsKey(kind) ? 1 : from.scale();
    }

    // A task that is said to cost nothing is measured against one unit of work.
    private static double unit(double plain, Node node) {
        return plain > 0 ? plain : 1 / node.speed() / node.share();
    }

    /**
     * Takes note of a whole, successful run.
     *
     * @param node with only the GPUs that it had
     * @param news false for one that the history may have been told of already
     */
    public void learn(Task task, Node node, double measured, boolean news) {
        double seconds = Math.max(measured, SHORTEST_RUN);
        double plain = stated.seconds(task, node);
        if (!Double.isFinite(plain) || !Double.isFinite(seconds)) {
            return;
        }
        Known before = known.get(task.id());
        double expected = fromEarlierJobs(task, node, before);
        if (expected > SHORTEST_RUN) {
            observations.add(
                    before == null ? LearningKeys.kind(task) : before.kind(),
                    LearningKeys.place(task, node),
                    seconds,
                    expected);
            guesses.ended(task, new Guesses.Run(LearningKeys.place(task, node), seconds, expected));
            secondsTaken += seconds;
            secondsStated += plain;
        }
        if (news) {
            history.learn(task, LearningKeys.place(task, node), seconds, unit(plain, node), plain > SHORTEST_RUN);
        }
    }

    /** Adopts what has been learned if it makes a noticeable difference, and tells whether it did. */
    public boolean refresh() {
        if (!observations.worthFitting()) {
            return false;
        }
        double scale =
                secondsStated > 0 ? Math.pow(secondsTaken / secondsStated, Observations.confidence(secondsTaken)) : 1;
        Corrections fresh = new Corrections(observations.fit(), scale);
        if (!differs(fresh)) {
            return false;
        }
        corrections = fresh;
        return true;
    }

    /**
     * Where the table gives no lengths, guesses them from the job as it stands. Tells whether that has made a noticeable
     * difference.
     *
     * @param nodes by name; null for one that is unknown
     */
    public boolean guess(
            double now,
            List<TaskView> tasks,
            Function<String, DataFile> files,
            Function<String, @Nullable Node> nodes) {
        return guesses.refresh(now, tasks, files, new Guesses.Background() {
            @Override
            public Guesses.@Nullable Run running(TaskView task) {
                TaskView.Run run =
                        task.phase() == TaskView.Phase.RUNNING && !task.runs().isEmpty()
                                ? task.runs().get(0)
                                : null;
                Node node = run == null ? null : nodes.apply(run.nodes().get(0));
                if (run == null || node == null) {
                    return null;
                }
                Node used = node.onGpus(run.gpusOf(0));
                return new Guesses.Run(
                        LearningKeys.place(task.spec(), used),
                        run.elapsed(now),
                        fromEarlierJobs(task.spec(), used, null));
            }

            @Override
            public boolean knowsTask(Task task) {
                return known.containsKey(task.id());
            }

            @Override
            public boolean knowsKind(String kind) {
                return earlier.kinds().containsKey(kind);
            }
        });
    }

    private boolean differs(Corrections fresh) {
        Corrections old = corrections;
        for (Map.Entry<String, Rates.Kind> entry : fresh.rates().kinds().entrySet()) {
            String kind = entry.getKey();
            double moved = entry.getValue().factor() / kindFactor(old, kind);
            for (String node : entry.getValue().nodes().keySet()) {
                if (noticeable(
                        moved * fresh.rates().ofNode(kind, node) / old.rates().ofNode(kind, node))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean noticeable(double ratio) {
        return ratio > NOTICEABLE || ratio < 1 / NOTICEABLE;
    }

    @Override
    public boolean prefetches() {
        return stated.prefetches();
    }

    @Override
    public double bandwidth(String from, String to) {
        return sharing.contains(from) && sharing.contains(to) ? Double.POSITIVE_INFINITY : stated.bandwidth(from, to);
    }

    @Override
    public @Nullable String sharedLink(String from, String to) {
        return stated.sharedLink(from, to);
    }
}
