package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.task;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.job.Attempt;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.table.Migrate;
import org.junit.jupiter.api.Test;

class SnapshotPlacementTest {
    private static final Inventory ABLE = Inventories.plain(1, 16, 0, 1, "");
    private static final Sample PAUSED = new Sample(0, 0, false, "paused", true, false, true, 0);

    private final Rig rig = new Rig().node("unable", ABLE.withoutSnapshots()).node("able", ABLE);
    private final String job =
            rig.submit("ada", task("t", 10_000).migrate(Migrate.SNAPSHOT).build());

    private List<String> nodes() {
        return rig.runsOf("t").stream().map(Rig.Begun::node).toList();
    }

    @Test
    void aTaskStartsAndResumesWhereItKeepsItsWork() {
        rig.run(300).node("other", ABLE).sample("able", PAUSED);
        rig.run(5);
        assertThat(nodes()).containsExactly("able", "other");
        assertThat(rig.status(job, "t").outputAttempts())
                .extracting(Attempt::number)
                .containsExactly(1, 2);
    }

    @Test
    void submissionWarnsIfNoNodeThatFitsTheTaskTakesSnapshots() {
        assertThat(rig.notes).isEmpty();
        rig.node("large", Inventories.plain(4, 16, 0, 1, "").withoutSnapshots());
        rig.submit("ada", task("plain", 1).cpus(4).build());
        assertThat(rig.notes).isEmpty();
        rig.submit("ada", task("wide", 1).cpus(4).migrate(Migrate.SNAPSHOT).build());
        assertThat(rig.notes)
                .singleElement()
                .asString()
                .contains("'wide'", "no node for it can take snapshots", "starts afresh");
    }

    @Test
    void itWaitsAsLongAsItsWorkTookAndThenSaysWhatWasLost() {
        rig.run(300).sample("able", PAUSED);
        rig.run(290);
        assertThat(nodes()).containsExactly("able");
        assertThat(rig.why(job, "t")).contains("unable: cannot restore its snapshot");
        rig.run(20);
        assertThat(nodes()).containsExactly("able", "unable");
        assertThat(rig.runsOf("t").get(1).start().saved()).isNull();
        assertThat(rig.why(job, "t")).contains("started afresh and lost 5m");
        assertThat(rig.status(job, "t").outputAttempts())
                .extracting(Attempt::number)
                .containsExactly(2);
    }

    @Test
    void onlyAMoveThatNamesSuchANodeLosesTheWork() {
        rig.run(300);
        assertThatThrownBy(() -> rig.ask("ada", new JobRequest.Move(job, "t", "")))
                .hasMessageContaining("restore its snapshot");
        Done moved = rig.ask("ada", new JobRequest.Move(job, "t", "unable"));
        assertThat(moved.notes().toString()).contains("5m", "lost");
        rig.run(5);
        assertThat(nodes()).containsExactly("able", "unable");
    }
}
