package org.dandori.manager.core.lifecycle;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.manager.core.lifecycle.TaskEvent.AttemptEnded;
import org.dandori.manager.core.lifecycle.TaskEvent.Cancel;
import org.dandori.manager.core.lifecycle.TaskEvent.FreezeOrThaw;
import org.dandori.manager.core.lifecycle.TaskEvent.GiveUp;
import org.dandori.manager.core.lifecycle.TaskEvent.Reopen;
import org.dandori.manager.core.lifecycle.TaskEvent.Resume;
import org.dandori.manager.core.lifecycle.TaskEvent.Reuse;
import org.dandori.manager.core.lifecycle.TaskEvent.Skip;
import org.dandori.manager.core.lifecycle.TaskEvent.Start;
import org.dandori.manager.core.lifecycle.TaskEvent.Suspend;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.Phase.Cancelled;
import org.dandori.manager.core.state.Phase.Done;
import org.dandori.manager.core.state.Phase.Failed;
import org.dandori.manager.core.state.Phase.Parked;
import org.dandori.manager.core.state.Phase.Placed;
import org.dandori.manager.core.state.Phase.Skipped;
import org.dandori.manager.core.state.Phase.Unplaced;
import org.dandori.manager.core.state.Phase.Unsuccessful;
import org.dandori.manager.core.state.Phase.Waiting;
import org.dandori.manager.core.state.TaskEntry;
import org.dandori.manager.core.state.Wording;
import org.dandori.table.Migrate;
import org.jspecify.annotations.Nullable;

/** The life of a task, as one table. It changes nothing itself, and a pair that it does not list has no effect. */
final class Transitions {
    private static final int MOST_LOSSES = 5;
    private static final int SIGINT = 2;
    private static final int MOST_FAILED_FETCHES = 20;
    private static final String RESUMED = "resumed by its user";

    private static final List<Rule<?, ?>> TABLE = List.of(
            on(Unplaced.class, Start.class, Transitions::withAttempt),
            on(Unplaced.class, Reuse.class, (was, event) -> Done.of(true, List.of())),
            on(Unplaced.class, Cancel.class, (was, event) -> new Cancelled()),
            on(Unplaced.class, Skip.class, (was, event) -> new Skipped(event.reason())),
            on(Unplaced.class, GiveUp.class, (was, event) -> new Failed(event.reason())),
            on(Waiting.class, Suspend.class, (was, event) -> new Waiting(true, was.reason())),
            on(Waiting.class, Resume.class, (was, event) -> Waiting.NEW),
            on(Parked.class, Suspend.class, (was, event) -> new Parked(true, was.reason())),
            on(Parked.class, Resume.class, (was, event) -> new Parked(false, RESUMED)),
            on(Placed.class, Start.class, Transitions::withAttempt),
            on(Placed.class, FreezeOrThaw.class, Transitions::withReason),
            on(Placed.class, Suspend.class, (was, event) -> new Placed(was.attempts(), true, was.reason())),
            on(Placed.class, Resume.class, (was, event) -> new Placed(was.attempts(), false, RESUMED)),
            on(Placed.class, AttemptEnded.class, Transitions::afterAttempt),
            on(Done.class, AttemptEnded.class, (was, event) -> Done.of(was.reused(), others(was, event))),
            on(Done.class, Reopen.class, Transitions::reopened),
            on(Unsuccessful.class, Reopen.class, Transitions::reopened));

    private record Rule<P extends Phase, E extends TaskEvent>(Class<P> from, Class<E> on, BiFunction<P, E, Phase> to) {
        @Nullable
        Phase apply(Phase phase, TaskEvent event) {
            return on.isInstance(event) && from.isInstance(phase) ? to.apply(from.cast(phase), on.cast(event)) : null;
        }
    }

    private Transitions() {}

    /** Null if the event means nothing in that phase. */
    static @Nullable Phase next(Phase phase, TaskEvent event) {
        for (Rule<?, ?> rule : TABLE) {
            Phase next = rule.apply(phase, event);
            if (next != null) {
                return next;
            }
        }
        return null;
    }

    private static Phase afterAttempt(Placed was, AttemptEnded event) {
        LiveAttempt attempt = event.attempt();
        Ending ending = event.ending();
        List<LiveAttempt> others = others(was, event);
        if (ending.kind().succeeded()) {
            return Done.of(ending.kind() == Ending.Kind.REUSED, others);
        }
        if (!others.isEmpty()) {
            return new Placed(others, was.suspended(), was.reason());
        }
        // Ctrl-C cancels, also where it travels through the task's terminal.
        boolean interrupted = attempt.task.spec().tty() && Objects.equals(ending.signal(), SIGINT);
        if (attempt.cancelled() || interrupted) {
            return new Cancelled();
        }
        if (attempt.wasEvicted(ending)) {
            return new Parked(was.suspended(), attempt.eviction.get());
        }
        String failure = finalFailure(attempt.task, ending, attempt.nodeNames());
        return failure == null ? new Waiting(was.suspended(), was.reason()) : new Failed(failure);
    }

    /** Null if the task is tried again. */
    private static @Nullable String finalFailure(TaskEntry task, Ending ending, String where) {
        Ending.Kind kind = ending.kind();
        if (kind == Ending.Kind.FAILED && task.failures() > task.spec().retries()) {
            return Wording.of(ending) + " on " + where + (ending.remark().isEmpty() ? "" : "; " + ending.remark());
        }
        String whereAndWhy = where + (ending.message().isEmpty() ? "" : ": " + ending.message());
        if (isMishap(kind)
                && task.like().migrate() == Migrate.NEVER
                && (kind == Ending.Kind.LOST || ending.seconds() > 0)) {
            return "lost on " + whereAndWhy + "; with " + (task.spec().tty() ? "a terminal" : "migrate: never")
                    + " it is not run twice";
        }
        if (kind == Ending.Kind.LOST && task.losses() >= MOST_LOSSES) {
            return "its node went down " + task.losses() + " times while it ran, last " + whereAndWhy;
        }
        if (kind == Ending.Kind.INPUT_LOST
                && task.attemptCount() >= MOST_FAILED_FETCHES + task.spec().retries()) {
            return "its inputs could not be fetched to " + whereAndWhy;
        }
        return null;
    }

    /** Whether the attempt was cut short by something that neither its task nor the manager chose. */
    static boolean isMishap(Ending.Kind kind) {
        return switch (kind) {
            case LOST, ABANDONED, NODE_FAULT, INPUT_LOST -> true;
            case DONE, REUSED, FAILED, STOPPED, SAVED, RECALLED, UNFIT, UNFIT_ALIKE, UNFIT_JOB -> false;
        };
    }

    private static Phase withAttempt(Phase was, Start start) {
        List<LiveAttempt> attempts = new ArrayList<>(was.attempts());
        attempts.add(start.attempt());
        return new Placed(List.copyOf(attempts), was.suspended(), "");
    }

    private static Phase withReason(Placed was, FreezeOrThaw event) {
        return new Placed(was.attempts(), was.suspended(), event.reason());
    }

    private static Phase reopened(Phase was, Reopen event) {
        return was.attempts().isEmpty()
                ? new Waiting(false, event.reason())
                : new Placed(was.attempts(), false, event.reason());
    }

    private static List<LiveAttempt> others(Phase was, AttemptEnded event) {
        List<LiveAttempt> others = new ArrayList<>(was.attempts());
        others.remove(event.attempt());
        return List.copyOf(others);
    }

    private static <P extends Phase, E extends TaskEvent> Rule<P, E> on(
            Class<P> from, Class<E> event, BiFunction<P, E, Phase> to) {
        return new Rule<>(from, event, to);
    }
}
