package org.dandori.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.dandori.agent.ScriptedManager.DEDICATED;
import static org.dandori.agent.ScriptedManager.eventually;
import static org.dandori.agent.ScriptedManager.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.agent.owner.Pauses;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.json.WireName;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending.Kind;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An agent through lost connections, restarts and pauses. */
class AgentLifeTest {
    private static final String TICKING = "while :; do echo >>ticks; sleep 0.01; done";

    private ScriptedManager manager;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        manager = new ScriptedManager(root);
    }

    @AfterEach
    void stop() throws IOException {
        manager.close();
    }

    private void awaitStill() {
        AtomicLong last = new AtomicLong(-1);
        await().pollInterval(Duration.ofMillis(50))
                .during(Duration.ofMillis(250))
                .atMost(Duration.ofSeconds(60))
                .until(() -> last.getAndSet(manager.size("ticks")) == last.get());
    }

    private void awaitTicking() {
        long before = manager.size("ticks");
        eventually(() -> manager.size("ticks") > before);
    }

    @WireName("start")
    record LaterStart(String job, Map<String, String> task, long run) {}

    @Test
    void aStartThatCannotBeReadIsAnsweredAndAProbeOnlyForARunThatIsNotHeld() throws IOException {
        manager.startAgent(ScriptedManager.DEDICATED);
        long held = manager.start(ScriptedManager.shell("until [ -e go ]; do sleep 0.01; done"));
        manager.send(ToAgent.Start.probe(held));
        manager.send(ToAgent.Start.probe(98));
        manager.send(new LaterStart("1", Map.of("run", "true", "teleport", "yes"), 99));

        assertThat(manager.exit(98).ending().kind()).isEqualTo(Kind.LOST);
        assertThat(manager.exit(99).ending().kind()).isEqualTo(Kind.UNFIT);
        assertThat(manager.exit(99).ending().message()).contains("teleport", "upgrade the node");
        Files.createFile(manager.folder.resolve("go"));
        assertThat(manager.exit(held).ending().kind()).isEqualTo(Kind.DONE);
    }

    @Test
    void anExitIsRepeatedThroughReconnectionAndRestartUntilAcknowledged() throws IOException {
        manager.acknowledging = false;
        long run = manager.startAgent(DEDICATED).start(shell("exit 3"));
        FromAgent.Exited exit = manager.exit(run);
        manager.received.clear();
        manager.hangUp();
        FromAgent.Register again = manager.next(FromAgent.Register.class, any -> true);
        assertThat(again.exits()).containsExactly(exit);

        manager.agent().close();
        Files.writeString(
                NodeIdentity.folder(manager.home, "node").resolve("exits"), "{\"run\":9", StandardOpenOption.APPEND);
        manager.startAgent(DEDICATED);
        assertThat(manager.next(FromAgent.Register.class, next -> !next.life().equals(again.life()))
                        .exits())
                .containsExactly(exit);

        manager.send(new ToAgent.Acknowledge(List.of(run)));
        // Its exit shows that the acknowledgement was read before the line is cut.
        FromAgent.Exited later = manager.exit(manager.start(shell("true")));
        manager.received.clear();
        manager.hangUp();
        assertThat(manager.next(FromAgent.Register.class, any -> true).exits()).containsExactly(later);
    }

    @Test
    void pastTheLeaseTasksFreezeAndThawOnceRegisteredAgain() throws IOException {
        manager.lease = 0.9;
        long run = manager.startAgent(DEDICATED).start(shell(TICKING));
        awaitTicking();
        manager.answering = false;
        awaitStill();
        manager.lease = 120;
        manager.answering = true;
        manager.next(FromAgent.Register.class, again -> again.runs().equals(List.of(run)));
        awaitTicking();
    }

    @Test
    void aTaskTerminatedJustBeforeItsAgentHasNotFailed() throws IOException {
        manager.startAgent(DEDICATED);
        assertThat(manager.run(shell("kill -TERM $$")).kind()).isEqualTo(Kind.FAILED);

        long run = manager.start(shell("trap 'echo >dying; exit 143' TERM; kill -TERM $$"));
        eventually(() -> manager.size("dying") > 0);
        manager.agent().close();
        assertThat(manager.exit(run).ending().kind()).isEqualTo(Kind.ABANDONED);
    }

    @Test
    void timeAsleepCountsAgainstTheLease() {
        AtomicLong wall = new AtomicLong();
        AgentLease lease = new AgentLease(() -> new AgentLease.Moment(0, wall.get()));
        lease.begin(lease.ask(), 120);
        long late = lease.ask();
        wall.set(119_000);
        assertThat(lease.isValid()).isTrue();
        wall.set(121_000);
        lease.renew(late);
        lease.renew(lease.ask());
        assertThat(lease.isValid()).isFalse();
    }

    @Test
    void aRestoredDomainGetsANewLifeWithNoRuns() throws IOException {
        manager.startAgent(DEDICATED).start(shell(TICKING));
        awaitTicking();
        String life = manager.next(FromAgent.Register.class, any -> true).life();
        manager.epoch = 2;
        manager.hangUp();
        FromAgent.Register again =
                manager.next(FromAgent.Register.class, next -> !next.life().equals(life));
        assertThat(again.runs()).isEmpty();
        assertThat(again.exits()).isEmpty();
        awaitStill();
    }

    @Test
    void aPauseAtTheMachineFreezesAndCancelWorksMeanwhile() throws IOException {
        long run = manager.startAgent(DEDICATED).start(shell(TICKING));
        awaitTicking();
        Pauses.begin(Agent.pauseFile(manager.home), Duration.ofHours(2));
        assertThat(manager.next(FromAgent.Heartbeat.class, beat -> beat.sample().paused())
                        .sample()
                        .yielding())
                .contains("paused at the machine");
        awaitStill();
        manager.send(new ToAgent.Stop(run, false));
        assertThat(manager.exit(run).ending().kind()).isEqualTo(Kind.STOPPED);
    }

    @Test
    void aStoppedAgentAbandonsItsTasksAndADismissedOneForgetsItself() throws Exception {
        long run = manager.startAgent(DEDICATED).start(shell(TICKING));
        awaitTicking();
        assertThatThrownBy(() -> manager.startAgent(DEDICATED)).hasMessageContaining("running already");
        manager.agent().close();
        assertThat(manager.exit(run).ending().kind()).isEqualTo(Kind.ABANDONED);
        assertThat(NodeIdentity.load(manager.home, "node")).isPresent();

        manager.startAgent(DEDICATED).send(new ToAgent.Dismiss("removed by ann"));
        assertThat(manager.agent().awaitEnd()).contains("removed by ann");
        assertThat(NodeIdentity.load(manager.home, "node")).isEmpty();
    }

    @Test
    void everyoneAsMeIsRefusedBesideAnAdminsCredential() throws IOException {
        manager.home.record(new RecordedDomain("here", Credential.of(Endpoint.unix(Path.of("/none")), "secret")));
        Offer everyone = new Offer(1, 1, 1, "", List.of(), Accept.EVERYONE_AS_ME, true, 0);
        assertThatThrownBy(() -> manager.startAgent(everyone)).hasMessageContaining("admin's credential");
    }
}
