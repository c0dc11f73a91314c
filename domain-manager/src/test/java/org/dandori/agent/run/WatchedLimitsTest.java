package org.dandori.agent.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.dandori.agent.gpu.GpuWatch;
import org.dandori.agent.logs.LogStore;
import org.dandori.agent.logs.RunLog;
import org.dandori.agent.process.ProcessTree;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.table.Command;
import org.dandori.table.Task;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Limits on a node where the kernel keeps none. */
class WatchedLimitsTest {
    private final FakeTree tree = new FakeTree();
    private RunControls run;
    private RunLog log;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        LogStore logs = new LogStore(folder);
        RunResources node = new RunResources(
                "n",
                "m-",
                folder,
                folder,
                null,
                new AcceptRule(Accept.INVITER),
                logs,
                List.of(),
                null,
                new GpuWatch(Map.of(), line -> {}),
                null,
                true,
                1000,
                Duration.ZERO);
        Task task =
                Task.builder("t", new Command.Shell("work")).memory(100L << 20).build();
        run = new RunControls(
                new ToAgent.Start(1, "1", task, 1, 1, List.of(), 0, 0, List.of(), null, List.of(), null),
                new ToAgent.JobContext("1", "ann", "", JobSpec.plain("job", "", "")),
                node);
        log = logs.open(new LogStore.Key("1", 1), "ann", null, 1000);
        run.attach(tree, log, null);
        await().pollInterval(Duration.ofMillis(20)).until(() -> {
            run.watch();
            return !run.identity().isEmpty();
        });
    }

    @Test
    void tooMuchMemoryKillsItWithBothFigures() {
        tree.memory = 100L << 20;
        run.sample();
        assertThat(tree.killed).isFalse();
        tree.memory = 300L << 20;
        run.sample();
        assertThat(tree.killed).isTrue();
        assertThat(run.complaint()).isEqualTo("it used 300M of memory and asked for 100M");
    }

    @Test
    void tooMuchCpuPausesItAndSaysSoButDoesNotDelayItsEnd() {
        tree.cpuSeconds = 1000;
        run.sample();
        assertThat(tree.frozen).isTrue();
        assertThat(log.lastErrors()).contains("CPUs, more than the 1 it asked for");
        run.end(RunControls.Intent.STOP);
        assertThat(tree.frozen).isFalse();
    }

    @Test
    void frozenTimeIsNotRunningTimeAndEachHoldLastsByItself() {
        run.freezeForNode(true);
        run.freezeForManager(true);
        double seconds = run.seconds();
        run.freezeForNode(false);
        assertThat(tree.frozen).isTrue();
        assertThat(run.seconds()).isEqualTo(seconds);
        run.freezeForManager(false);
        assertThat(tree.frozen).isFalse();
    }

    private static final class FakeTree implements ProcessTree {
        double cpuSeconds;
        long memory;
        boolean frozen;
        boolean killed;

        @Override
        public long pid() {
            return 2;
        }

        @Override
        public Termination await() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void settle() {}

        @Override
        public String identity() {
            return "2";
        }

        @Override
        public Usage sample() {
            return new Usage(cpuSeconds, memory, false);
        }

        @Override
        public boolean kernelLimitsMemory() {
            return false;
        }

        @Override
        public boolean kernelLimitsCpu() {
            return false;
        }

        @Override
        public List<Long> pids() {
            return List.of(pid());
        }

        @Override
        public void freeze() {
            frozen = true;
        }

        @Override
        public void noteStopped() {}

        @Override
        public void thaw() {
            frozen = false;
        }

        @Override
        public void terminate() {}

        @Override
        public void kill() {
            killed = true;
        }
    }
}
