package org.dandori.estimates;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.dandori.policy.TaskView;
import org.dandori.table.DataFile;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * Works out the lengths of a job's tasks where its table gives none: from the sizes of their inputs, from the tasks of
 * their kind that have ended, and from how long others have been running. A length is a factor on what was expected
 * before the job began.
 */
final class Guesses {
    /** A fit costs as much as the job is long. A larger job is not planned whole, and has no use for one. */
    private static final int MOST_TASKS = 3000;

    private static final double PAUSE_PER_TASK = 1e-4;
    /** Tasks that end by the hundred each second leave no time for fits, and need none. */
    private static final double PAUSE_PER_END = 5e-3;
    /** As a part of the job's age, up to a few seconds. */
    private static final double PAUSE = 0.003;

    private static final double LONGEST_PAUSE = 3;
    /** Run time is assumed to grow with this power of the inputs' size. */
    private static final double USUAL_POWER = 0.7;

    private static final double NOTICEABLE = 1.1;
    /** Below about so many seconds, a run measures the start of a process and not the work. */
    private static final double SHORTEST = 0.01;

    private final Map<String, Run> ended = new HashMap<>();
    /** This outlasts an attempt, so a task that has been moved is still known to be long. */
    private final Map<String, Double> atLeast = new HashMap<>();

    private final Map<String, Double> announced = new HashMap<>();
    private @Nullable InputSizes inputs;
    private int tasks;
    private int endedBefore;
    private boolean stated;
    private boolean ordered;
    private double notBefore = Double.NEGATIVE_INFINITY;
    private volatile Fit fit = Fit.NONE;

    /** @param expected the seconds that the whole task was to take there, before the job began */
    record Run(String place, double seconds, double expected) {}

    /**
     * @param lengths by the task's id
     * @param rates only its factors for nodes count
     */
    record Fit(Map<String, Length> lengths, Rates rates) {
        static final Fit NONE = new Fit(Map.of(), Rates.NONE);
    }

    /** What is known from outside the job's own record. */
    interface Background {
        /** The task's attempt so far, if it is running. */
        @Nullable
        Run running(TaskView task);

        /** Whether this very task has run before, which is a better guide than any guess. */
        boolean knowsTask(Task task);

        boolean knowsKind(String kind);
    }

    void introduce(Task task) {
        tasks++;
        stated |= task.work() != 1 || !task.secondsOn().isEmpty();
        ordered |= task.order() != 0;
    }

    void ended(Task task, Run run) {
        if (applies()) {
            ended.put(task.id(), run);
        }
    }

    private boolean applies() {
        return !stated && tasks > 1 && tasks <= MOST_TASKS;
    }

    Fit fit() {
        return fit;
    }

    /** Fits again if it is time to, and tells whether that makes a noticeable difference. */
    boolean refresh(double now, List<TaskView> all, Function<String, DataFile> files, Background background) {
        if (!applies()) {
            boolean had = !fit.lengths().isEmpty();
            fit = Fit.NONE;
            return had;
        }
        if (now < notBefore) {
            return false;
        }
        double cost = Math.max(PAUSE_PER_TASK * all.size(), PAUSE_PER_END * (ended.size() - endedBefore));
        notBefore = now + Math.max(cost, Math.min(LONGEST_PAUSE, PAUSE * now));
        endedBefore = ended.size();
        if (inputs == null || inputs.taskCount() != all.size()) {
            inputs = new InputSizes(all);
        }
        List<TaskView> guessed =
                all.stream().filter(task -> !background.knowsTask(task.spec())).toList();
        fit = fit(guessed, inputs.measure(all, files), background);
        boolean differs = guessed.stream().anyMatch(task -> !task.ended() && hasMoved(task.id()));
        if (differs) {
            fit.lengths().forEach((id, length) -> announced.put(id, length.mean()));
        }
        return differs;
    }

    private boolean hasMoved(String task) {
        double ratio = requireNonNull(fit.lengths().get(task)).mean() / announced.getOrDefault(task, 1.0);
        return ratio > NOTICEABLE || ratio < 1 / NOTICEABLE;
    }

    private Fit fit(List<TaskView> guessed, double[] bytes, Background background) {
        Map<String, KindLengths> kinds = kinds(guessed, bytes, background);
        Map<String, Length> common = common(kinds, background);
        Map<String, Length> lengths = new HashMap<>();
        Observations onNodes = new Observations();
        for (TaskView task : guessed) {
            String kind = LearningKeys.kind(task.spec());
            Length usual = requireNonNull(common.get(kind))
                    .times(requireNonNull(kinds.get(kind)).sizeFactor(bytes[task.index()]));
            Run run = ended.get(task.id());
            if (run != null) {
                onNodes.add(kind, run.place(), Math.max(SHORTEST, run.seconds()), run.expected() * usual.mean());
            }
            lengths.put(task.id(), usual.above(atLeast.getOrDefault(task.id(), 0.0)));
        }
        return new Fit(lengths, onNodes.fit());
    }

    private Map<String, KindLengths> kinds(List<TaskView> guessed, double[] bytes, Background background) {
        Map<String, KindLengths> kinds = new HashMap<>();
        for (TaskView task : guessed) {
            String kind = LearningKeys.kind(task.spec());
            Run whole = ended.get(task.id());
            Run going = whole == null ? background.running(task) : null;
            if (task.ended()) {
                atLeast.remove(task.id());
            } else if (going != null && going.seconds() > SHORTEST) {
                atLeast.merge(task.id(), length(kind, going), Math::max);
            }
            double length = whole != null ? length(kind, whole) : atLeast.getOrDefault(task.id(), 0.0);
            // A table that gives an order has said which tasks go first, so sizes count only once they prove to matter.
            kinds.computeIfAbsent(kind, unused -> new KindLengths(ordered ? 0 : USUAL_POWER))
                    .add(bytes[task.index()], length, whole != null);
        }
        kinds.values().forEach(KindLengths::fit);
        return kinds;
    }

    private double length(String kind, Run run) {
        return Math.max(SHORTEST, run.seconds()) / run.expected() / fit.rates().ofNode(kind, run.place());
    }

    /** A kind that has never ended a task is taken to be like the job's other new kinds, give or take a lot. */
    private static Map<String, Length> common(Map<String, KindLengths> kinds, Background background) {
        List<KindLengths> fresh = kinds.entrySet().stream()
                .filter(kind -> !background.knowsKind(kind.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        double typical = fresh.stream()
                .flatMap(kind -> Stream.ofNullable(kind.common()))
                .mapToDouble(Length::mean)
                .average()
                .orElseGet(
                        () -> fresh.stream().mapToDouble(KindLengths::longest).reduce(1, Math::max));
        Map<String, Length> common = new HashMap<>();
        kinds.forEach((name, kind) -> {
            Length assumed = background.knowsKind(name)
                    ? new Length(Math.max(1, kind.longest()), KindLengths.USUAL_SPREAD)
                    : new Length(Math.max(typical, kind.longest()), KindLengths.WIDEST_SPREAD);
            common.put(name, Objects.requireNonNullElse(kind.common(), assumed));
        });
        return common;
    }
}
