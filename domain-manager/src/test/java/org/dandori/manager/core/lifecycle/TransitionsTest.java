package org.dandori.manager.core.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.manager.core.output.StopReason;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.JobGraph;
import org.dandori.manager.core.state.LiveAttempt;
import org.dandori.manager.core.state.Phase;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransitionsTest {
    /** A row for each phase and a column for each event. A dash means that the event has no effect. */
    private static final String EVERY_PAIR = """
            .         Start  FreezeOrThaw AttemptEnded Reuse Suspend Resume  Cancel    Skip    GiveUp Reopen
            Waiting   Placed -            -            Done  Waiting Waiting Cancelled Skipped Failed -
            Parked    Placed -            -            Done  Parked  Parked  Cancelled Skipped Failed -
            Placed    Placed Placed       Done         -     Placed  Placed  -         -       -      -
            Done      -      -            Done         -     -       -       -         -       -      Waiting
            Failed    -      -            -            -     -       -       -         -       -      Waiting
            Skipped   -      -            -            -     -       -       -         -       -      Waiting
            Cancelled -      -            -            -     -       -       -         -       -      Waiting
            """;

    private final LiveAttempt attempt = attemptOf(Migrate.RESTART);
    private final LiveAttempt copy = new LiveAttempt(attempt.task, 2, true, 0);

    @Test
    void everyPairOfPhaseAndEventLeadsWhereItShould() {
        Map<String, Phase> phases = byName(
                Phase.Waiting.NEW,
                new Phase.Parked(false, ""),
                placed(attempt),
                new Phase.Done(false, List.of()),
                new Phase.Failed(""),
                new Phase.Skipped(""),
                new Phase.Cancelled());
        Map<String, TaskEvent> events = byName(
                new TaskEvent.Start(copy),
                new TaskEvent.FreezeOrThaw(""),
                ended(attempt, Ending.Kind.DONE),
                new TaskEvent.Reuse(),
                new TaskEvent.Suspend(),
                new TaskEvent.Resume(),
                new TaskEvent.Cancel(),
                new TaskEvent.Skip(""),
                new TaskEvent.GiveUp(""),
                new TaskEvent.Reopen(""));
        List<List<String>> rows =
                EVERY_PAIR.lines().map(line -> List.of(line.split(" +", -1))).toList();
        List<String> columns = rows.get(0).subList(1, rows.get(0).size());

        assertThat(columns).containsExactlyInAnyOrderElementsOf(recordsOf(TaskEvent.class));
        assertThat(rows.stream().skip(1).map(row -> row.get(0)))
                .containsExactlyInAnyOrderElementsOf(recordsOf(Phase.class));
        for (List<String> row : rows.subList(1, rows.size())) {
            assertThat(columns.stream().map(event -> name(Transitions.next(phases.get(row.get(0)), events.get(event)))))
                    .as(row.get(0))
                    .containsExactlyElementsOf(row.subList(1, row.size()));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DONE        | Done    | Done    | Done      | Done
            REUSED      | Done    | Done    | Done      | Done
            FAILED      | Waiting | Parked  | Cancelled | Waiting
            STOPPED     | Parked  | Parked  | Cancelled | Parked
            SAVED       | Parked  | Parked  | Cancelled | Parked
            RECALLED    | Waiting | Waiting | Cancelled | Waiting
            LOST        | Waiting | Waiting | Cancelled | Failed
            ABANDONED   | Waiting | Waiting | Cancelled | Failed
            NODE_FAULT  | Waiting | Waiting | Cancelled | Failed
            INPUT_LOST  | Waiting | Waiting | Cancelled | Failed
            UNFIT       | Waiting | Waiting | Cancelled | Waiting
            UNFIT_ALIKE | Waiting | Waiting | Cancelled | Waiting
            UNFIT_JOB   | Waiting | Waiting | Cancelled | Waiting
            """)
    void theLastAttemptsEndingDecides(Ending.Kind kind, String plain, String evicted, String cancelled, String never) {
        assertThat(name(after(attempt, kind))).isEqualTo(plain);
        attempt.setStop(StopReason.EVICT);
        assertThat(name(after(attempt, kind))).isEqualTo(evicted);
        attempt.setStop(StopReason.CANCEL);
        assertThat(name(after(attempt, kind))).isEqualTo(cancelled);
        assertThat(name(after(attemptOf(Migrate.NEVER), kind))).isEqualTo(never);
    }

    @Test
    void aTaskFailsWhenItsRetriesOrItsLossesAreUsedUp() {
        attempt.task.countFailure();
        assertThat(after(attempt, Ending.Kind.FAILED)).isEqualTo(Phase.Waiting.NEW);
        attempt.task.countFailure();
        assertThat(after(attempt, Ending.Kind.FAILED)).isEqualTo(new Phase.Failed("why on one"));
        for (int losses = 0; losses < 5; losses++) {
            assertThat(after(attempt, Ending.Kind.LOST)).isEqualTo(Phase.Waiting.NEW);
            attempt.task.countLoss();
        }
        assertThat(after(attempt, Ending.Kind.LOST).reason()).startsWith("its node went down 5 times");
    }

    @Test
    void aCopyOutlivesTheAttemptThatItRacesWhateverThatComesTo() {
        Phase racing = Transitions.next(placed(attempt), new TaskEvent.Start(copy));
        Phase won = Transitions.next(racing, ended(attempt, Ending.Kind.DONE));

        assertThat(Transitions.next(racing, ended(attempt, Ending.Kind.FAILED))).isEqualTo(placed(copy));
        assertThat(won).isEqualTo(new Phase.Done(false, List.of(copy)));
        assertThat(Transitions.next(won, new TaskEvent.Reopen(""))).isEqualTo(placed(copy));
        assertThat(Transitions.next(won, ended(copy, Ending.Kind.FAILED))).isEqualTo(new Phase.Done(false, List.of()));
    }

    @Test
    void aTaskStaysSuspendedByItsUserUntilItIsResumed() {
        Phase suspended = Transitions.next(placed(attempt), new TaskEvent.Suspend());
        Phase parked = Transitions.next(suspended, ended(attempt, Ending.Kind.SAVED));

        assertThat(parked).isEqualTo(new Phase.Parked(true, ""));
        assertThat(Transitions.next(suspended, ended(attempt, Ending.Kind.LOST)).suspended())
                .isTrue();
        assertThat(Transitions.next(parked, new TaskEvent.Resume()).suspended()).isFalse();
    }

    private static LiveAttempt attemptOf(Migrate migrate) {
        JobGraph graph = JobGraph.of(List.of(Task.builder("1", new Command.Argv(List.of("work")))
                .retries(1)
                .migrate(migrate)
                .build()));
        UserEntry user = new UserEntry(UserProfile.plain("ada", true));
        JobEntry job = new JobEntry(new World(null, 0), "1", "key", user, JobSpec.plain("job", "", ""), graph, 0);
        LiveAttempt attempt = new LiveAttempt(job.graph.tasks.get(0), 1, false, 0);
        attempt.placements.add(new Attempt.Placement("one", 1));
        return attempt;
    }

    private static Phase placed(LiveAttempt attempt) {
        return new Phase.Placed(List.of(attempt), false, "");
    }

    private static TaskEvent ended(LiveAttempt attempt, Ending.Kind kind) {
        return new TaskEvent.AttemptEnded(attempt, Ending.of(kind, "why", 1));
    }

    private static Phase after(LiveAttempt attempt, Ending.Kind kind) {
        return Transitions.next(placed(attempt), ended(attempt, kind));
    }

    private static String name(Object value) {
        return value == null ? "-" : value.getClass().getSimpleName();
    }

    @SafeVarargs
    private static <T> Map<String, T> byName(T... values) {
        Map<String, T> named = new LinkedHashMap<>();
        for (T value : values) {
            named.put(name(value), value);
        }
        return named;
    }

    private static List<String> recordsOf(Class<?> sealed) {
        return Arrays.stream(sealed.getPermittedSubclasses())
                .flatMap(type -> type.isRecord() ? Stream.of(type.getSimpleName()) : recordsOf(type).stream())
                .toList();
    }
}
