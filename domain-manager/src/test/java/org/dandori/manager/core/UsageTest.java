package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.file.Path;
import java.util.List;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.UsageReport;
import org.dandori.internal.protocol.admin.UsageReport.Grouping;
import org.dandori.internal.protocol.admin.UsageReport.Row;
import org.dandori.internal.protocol.admin.Use;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.node.OwnerTime;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.store.Store;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the core counts, read back through the real store. */
class UsageTest {
    @TempDir
    Path folder;

    private static List<Row> rows(Store store, Grouping by, double since, double until, String user) {
        return store.usage()
                .report(new UsageReport.ReportUsage(since, until, by), user)
                .rows();
    }

    private static void join(Rig rig, String user, String team) {
        rig.ask("ada", new DomainRequest.SetUser(user, false, null, null, null, null, null, null, team));
    }

    @Test
    void useFallsInItsOwnHourAndTeamAndOutlastsItsJobItsUserAndARestart() {
        Rig rig = new Rig().node("ws1", 2).user("bo", 0);
        rig.ask("ada", new DomainRequest.SetTeam("bio", true, null, null));
        rig.ask("ada", new DomainRequest.SetDomain(null, 60.0));
        join(rig, "bo", "bio");
        // From second 1,000 to 5,000: 2,600 s of the first hour, and 1,400 s of the second.
        rig.submit(
                "bo",
                JobSpec.plain("=align", "", ""),
                List.of(Rig.task("a", 4000).cpus(2).build()));
        rig.run(1015).restartManager();
        rig.run(3000);
        join(rig, "bo", "");
        rig.submit("bo", Rig.task("b", 100).build());
        rig.submit("ada", Rig.task("c", 10).build());
        rig.run(8000);
        assertThat(rig.store.jobs).isEmpty();
        rig.ask("ada", new DomainRequest.RemoveUser("bo"));
        rig.user("bo", 0);

        try (Store store = Store.open(folder.resolve("store.db"))) {
            store.commit(rig.store.useChanges);
            assertThat(rows(store, Grouping.JOB, 0, 0, ""))
                    .extracting(Row::key, Row::user, Row::name, row -> row.use().cpuSeconds())
                    .containsExactly(
                            tuple("1", "bo~1", "=align", 8000.0),
                            tuple("2", "bo~1", "job", 100.0),
                            tuple("3", "ada", "job", 10.0));
            assertThat(rows(store, Grouping.TEAM, 3600, 7200, ""))
                    .extracting(
                            Row::key,
                            row -> row.use().cpuSeconds(),
                            row -> row.use().attempts())
                    .containsExactly(tuple("", 110.0, 2L), tuple("bio", 2800.0, 1L));
            assertThat(rows(store, Grouping.USER, 0, 3700, ""))
                    .extracting(Row::key, row -> row.use().cpuSeconds())
                    .containsExactly(tuple("bo~1", 5200.0));
            assertThat(rows(store, Grouping.NODE, 0, 0, "ada"))
                    .extracting(Row::key, row -> row.use().cpuSeconds())
                    .containsExactly(tuple("ws1", 10.0));
            assertThat(rows(store, Grouping.JOB, 0, 0, "bo")).isEmpty();

            // As the first release would have left it.
            Use old = new Use(50, 50, 0, 1, OwnerTime.NONE);
            store.commit(List.of(new Change.PutUsage(Stored.UsageRow.of("ada", 0, old, 0))));
            assertThat(rows(store, Grouping.NODE, 0, 0, "ada")).last().isEqualTo(new Row("", "", "", false, old));
        }
    }
}
