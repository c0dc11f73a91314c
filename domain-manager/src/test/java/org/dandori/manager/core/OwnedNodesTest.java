package org.dandori.manager.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.manager.core.Rig.many;
import static org.dandori.manager.core.Rig.task;

import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.table.Migrate;
import org.junit.jupiter.api.Test;

/** Nodes that others borrow until their owners want them. */
class OwnedNodesTest {
    private final Rig rig = new Rig();

    @Test
    void anOwnerGetsItBackAtOnceFromAnyPriorityAndLendsItAgain() {
        rig.node("n", 2).team("optics", 1, "bo").user("boss", 9);
        own("n", "optics");
        String borrowed = rig.submit("boss", many("h", 3, 100));
        rig.run(10).restartManager();

        String mine = rig.submit("bo", many("b", 4, 20));
        assertThat(rig.job(mine).counts().running()).isEqualTo(2);
        assertThat(rig.why(borrowed, "h0")).contains("n was taken back by its owner, optics");
        assertThat(rig.why(borrowed, "h2")).contains("owned by optics");
        assertThat(rig.run(41).job(mine).state()).isEqualTo(State.DONE);
        assertThat(rig.job(borrowed).counts().running()).isEqualTo(2);
        assertThat(rig.runsOf("h2")).isEmpty();
    }

    @Test
    void nobodyIsFrozenWhileOtherRoomIsFree() {
        rig.node("n", 1).user("bo", 0);
        own("n", "bo");
        String borrowed = rig.submit("ada", task("a", 100).build());
        rig.node("other", 1).submit("bo", task("b", 100).build());

        assertThat(rig.runsOf("b").get(0).node()).isEqualTo("other");
        assertThat(rig.job(borrowed).state()).isEqualTo(State.RUNNING);
    }

    @Test
    void anOwnerWhoResumesATaskGetsItsCpusBack() {
        rig.node("n", 1).user("bo", 0);
        own("n", "bo");
        String mine = rig.submit("bo", task("b", 100).build());
        rig.ask("bo", new JobRequest.Suspend(mine, ""));
        String borrowed = rig.submit("ada", task("a", 100).build());
        rig.ask("bo", new JobRequest.Resume(mine, ""));

        assertThat(rig.job(mine).state()).isEqualTo(State.RUNNING);
        assertThat(rig.job(borrowed).state()).isEqualTo(State.SUSPENDED);
    }

    @Test
    void aGpuIsTakenBackTooSoWhatCannotMoveMayNotBorrowOne() {
        rig.node("n", Inventories.plain(4, 16, 1, 1, "")).user("bo", 0);
        own("n", "bo");
        String borrowed = rig.submit(
                "ada",
                task("fixed", 100).gpus(1).migrate(Migrate.NEVER).build(),
                task("plain", 100).gpus(1).build());
        String mine = rig.run(10).submit("bo", task("b", 100).gpus(1).build());

        assertThat(rig.job(mine).state()).isEqualTo(State.RUNNING);
        assertThat(rig.why(borrowed, "fixed")).contains("may not borrow memory or GPUs");
        own("n", "");
        assertThat(rig.run(400).job(borrowed).state()).isEqualTo(State.DONE);
    }

    @Test
    void ownNodesAreNeverTakenForFairnessAndDoNotCountAgainstAShare() {
        rig.node("own", 8).node("common", 4).user("bo", 0);
        own("own", "bo");
        String mine = rig.submit("bo", many("b", 12, 1e6));
        String other = rig.submit("ada", many("a", 12, 1e6));
        rig.run(3000);

        assertThat(rig.job(mine).counts().running()).isEqualTo(10);
        assertThat(rig.job(other).counts().running()).isEqualTo(2);
    }

    @Test
    void anOwnerMustExistAndANewUserOfTheNameOwnsNothing() {
        rig.node("n", 1).user("bo", 0);
        assertThatThrownBy(() -> own("n", "bob")).hasMessageContaining("there is no user or team 'bob'");
        own("n", "bo");
        assertThat(rig.ask("ada", new DomainRequest.RemoveUser("bo")).notes()).contains("now owned by nobody: n");
        assertThat(rig.ask("ada", new DomainRequest.ListNodes()).nodes().get(0).ownedBy())
                .isEmpty();
    }

    private void own(String node, String owner) {
        rig.ask("ada", new DomainRequest.SetOwner(node, owner));
    }
}
