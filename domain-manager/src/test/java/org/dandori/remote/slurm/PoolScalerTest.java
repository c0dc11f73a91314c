package org.dandori.remote.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.protocol.node.Admission;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.manager.core.Inventories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool of at most three allocations of four CPUs and an hour each, second by second. */
class PoolScalerTest implements Cluster, PoolScaler.Domain {
    private static final Pool POOL = new Pool("p", List.of(), 3, 60, 0, "", "/", Map.of(), null, "", null);

    private final Map<String, String> jobs = new TreeMap<>();
    private final Map<String, Integer> startedAt = new TreeMap<>();
    private final Map<String, NodeStatus> nodes = new TreeMap<>();
    private final List<Integer> submittedAt = new ArrayList<>();
    private PoolScaler scaler = new PoolScaler(POOL, this, this, line -> {});
    private int now;
    private int listings;
    private long wanted;
    private boolean refusing;
    private boolean unreachable;

    private void pass(int seconds) throws IOException {
        for (int i = 0; i < seconds; i++) {
            scaler.step(now++);
        }
    }

    private void start(String job, boolean busy) {
        jobs.put(job, "RUNNING");
        startedAt.put(job, now);
        node(job, Admission.OPEN, busy);
    }

    private void node(String job, Admission admission, boolean busy) {
        List<NodeStatus.Running> running =
                busy ? List.of(new NodeStatus.Running("u", "1", "t", 4, false, List.of())) : List.of();
        Inventory inventory = Inventories.plain(4, 1, 0, 1, "p");
        nodes.put(
                "p-" + job,
                new NodeStatus(
                        "p-" + job,
                        true,
                        admission,
                        "",
                        "u",
                        inventory,
                        "p",
                        List.of(),
                        1,
                        null,
                        null,
                        0,
                        0,
                        0,
                        0,
                        running,
                        List.of(),
                        "",
                        null));
    }

    @Test
    void asksForWhatWaitingTasksNeedUpToTheLimit() throws IOException {
        pass(100);
        assertThat(jobs).isEmpty();
        assertThat(listings).isEqualTo(1);
        wanted = 5;
        pass(100);
        assertThat(jobs).hasSize(2);
        wanted = 1000;
        pass(100);
        assertThat(jobs).hasSize(3);
        assertThat(listings).isLessThan(20);
    }

    @Test
    void givesBackIdleAndQueuedAllocations() throws IOException {
        wanted = 8;
        pass(10);
        start("1", false);
        wanted = 0;
        pass(55);
        assertThat(jobs.values()).containsExactly("RUNNING", "PENDING");
        pass(15);
        assertThat(jobs.values()).containsExactly("CANCELLED", "CANCELLED");
        assertThat(nodes).isEmpty();
        assertThat(scaler.status().problem()).isEmpty();
    }

    @Test
    void drainsBeforeTheEndAndCancelsOnlyOnceEmpty() throws IOException {
        wanted = 4;
        pass(5);
        start("1", true);
        wanted = 0;
        pass(3600 - 125);
        assertThat(nodes.get("p-1").admission()).isEqualTo(Admission.OPEN);
        pass(60);
        assertThat(nodes.get("p-1").admission()).isEqualTo(Admission.DRAINING);
        assertThat(jobs).containsEntry("1", "RUNNING");
        node("1", Admission.DRAINED, false);
        wanted = 4;
        pass(10);
        assertThat(jobs.values()).containsExactly("CANCELLED", "PENDING");
    }

    @Test
    void reportsARefusalAndBacksOff() throws IOException {
        wanted = 1;
        refusing = true;
        pass(100);
        assertThat(submittedAt).containsExactly(0, 5, 15, 35, 75);
        assertThat(scaler.status().problem()).contains("over quota");
        refusing = false;
        pass(100);
        start("1", true);
        pass(1);
        assertThat(scaler.status().problem()).isEmpty();
    }

    @Test
    void reportsACancelledAllocationAndFreesItsTasks() throws IOException {
        wanted = 1;
        pass(5);
        start("1", true);
        wanted = 0;
        pass(5);
        jobs.put("1", "CANCELLED");
        pass(15);
        assertThat(nodes).isEmpty();
        assertThat(scaler.status().problem()).contains("job 1 ended early (cancelled): last words");
    }

    @Test
    void asksForNoMoreWhileANodeFitsNoTask() throws IOException {
        wanted = 4;
        pass(5);
        start("1", false);
        pass(59);
        assertThat(jobs).hasSize(1);
        pass(3);
        assertThat(scaler.status().problem()).contains("no waiting task fitted");
    }

    @Test
    void losesNothingWhenSlurmOrTheManagerIsAway() throws IOException {
        wanted = 1000;
        pass(10);
        start("1", true);
        unreachable = true;
        pass(30);
        scaler = new PoolScaler(POOL, this, this, line -> {});
        pass(30);
        assertThat(scaler.status().problem()).contains("no controller");
        unreachable = false;
        pass(30);
        assertThat(jobs).hasSize(3);
        assertThat(nodes).containsOnlyKeys("p-1");
        assertThat(scaler.status())
                .isEqualTo(new PoolRequest.PoolStatus("p", 3, 1, List.of("Priority", "Priority"), ""));
    }

    @Test
    void readsSqueuesTimes() {
        assertThat(Allocation.parse("7|RUNNING|2|1-02:00:00|59:07|None"))
                .contains(new Allocation("7", "RUNNING", 2, 93_600, 3547, "None"));
        assertThat(Allocation.parse("7|RUNNING|2|UNLIMITED|UNLIMITED|None")
                        .orElseThrow()
                        .left())
                .isInfinite();
        assertThat(Allocation.parse("Welcome | to | the | big | old | cluster")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-N 2", "-N2", "--nodes=1-4", "--array=1-3", "-J mine", "--wrap x"})
    void refusesOptionsThatItCouldNotHonour(String options) {
        Pool.check("p", ShellWords.split("-N 1 -p short --wait-all-nodes=1"));
        assertThatThrownBy(() -> Pool.check("p", ShellWords.split(options))).isInstanceOf(InputException.class);
    }

    @Override
    public String submit(Invite invite) throws IOException {
        submittedAt.add(now - 1);
        if (refusing) {
            throw new IOException("over quota");
        }
        String id = Integer.toString(jobs.size() + 1);
        jobs.put(id, "PENDING");
        return id;
    }

    @Override
    public List<Allocation> list() throws IOException {
        listings++;
        if (unreachable) {
            throw new IOException("no controller");
        }
        return jobs.keySet().stream()
                .map(id -> new Allocation(
                        id, jobs.get(id), 4, 3600, 3600 - now + startedAt.getOrDefault(id, now), "Priority"))
                .toList();
    }

    @Override
    public void cancel(String id) {
        jobs.put(id, "CANCELLED");
    }

    @Override
    public String lastWords(String id) {
        return "last words";
    }

    @Override
    public List<NodeStatus> nodes() {
        return List.copyOf(nodes.values());
    }

    @Override
    public long wantedCpus() {
        return wanted;
    }

    @Override
    public Invite invite() {
        return new Invite(new Endpoint(List.of(), ""), "");
    }

    @Override
    public void drain(String node) {
        boolean busy = !nodes.get(node).running().isEmpty();
        node(node.substring(2), busy ? Admission.DRAINING : Admission.DRAINED, busy);
    }

    @Override
    public void remove(String node) {
        nodes.remove(node);
    }
}
