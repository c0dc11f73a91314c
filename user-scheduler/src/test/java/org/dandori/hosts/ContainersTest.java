package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tasks in images, with the real runtimes. Each node is named for the one that it has, and neither sees the job's folder.
 * Alice runs the agent with Apptainer. The one with Podman is under accounts, and runs the tasks as Bob.
 */
@Tag("system")
class ContainersTest {
    private static final String CARDS_FOR_PODMAN = """
            {"cdiVersion": "0.5.0", "kind": "nvidia.com/gpu", "devices": [{"name": "all", "containerEdits": {"mounts": [
              {"hostPath": "/usr/local/bin/nvidia-smi", "containerPath": "/usr/bin/nvidia-smi", "options": ["ro", "bind"]}]}}]}
            """;

    @TempDir
    static Path root;

    private static Network network;
    private static Lab lab;
    private static Account user;
    private static ImageStock images;
    private static Map<String, Host> hosts;

    @BeforeAll
    static void start() throws IOException {
        Tools.requireRootAnd(
                "sudo",
                "cron",
                "podman",
                "newuidmap",
                "busybox",
                "docker-registry",
                ImageStock.APPTAINER + "/bin/apptainer");
        network = new Network();
        lab = new Lab(root);
        user = lab.admin().with("FLAVOUR", "submitter").with("MINE", "passed").with("PYTHONPATH", "/elsewhere");
        lab.startManager();
        images = new ImageStock(root.resolve("i"), "one", "two");
        images.save("one", "oci-archive", lab.work().resolve("one.tar"));

        Host apptainer = network.add("apptainer", "--cron", "--share", ImageStock.APPTAINER);
        Host podman = network.add("podman", "--cron");
        hosts = Map.of("apptainer", apptainer, "podman", podman);
        GpuStandIn.install(apptainer);
        GpuStandIn.install(podman);
        apptainer.run("mount --bind /dev/null /usr/bin/podman; ln -s " + ImageStock.APPTAINER
                + "/bin/apptainer /usr/local/bin");
        podman.run("echo bob:300000:65536 | tee /etc/subuid >/etc/subgid; mkdir -p /etc/cdi");
        Files.writeString(podman.file("/etc/cdi/nvidia.json"), CARDS_FOR_PODMAN);
        String config = network.sshConfig().toString();
        user.run("node", "add", "--dedicated", "--cpus", "4", "-F", config, "apptainer")
                .succeeded();
        user.run("node", "add", "--dedicated", "--cpus", "4", "--sudo", "--accept", "accounts", "-F", config, "podman")
                .succeeded();
        String name = user.run("users", "--json").json().get(0).get("name").asText();
        user.run("user", "set", name, "--account", "bob").succeeded();
    }

    @AfterAll
    static void stop() throws IOException {
        if (network != null) {
            try (Network machines = network;
                    ImageStock stock = images) {
                lab.close();
            }
        }
    }

    private static String accountOn(String node) {
        return node.equals("podman") ? "bob" : "alice";
    }

    private static boolean isReused(String... arguments) {
        return user.run(arguments).succeeded().json().at("/tasks/0/reused").asBoolean();
    }

    @ParameterizedTest
    @ValueSource(strings = {"apptainer", "podman"})
    void anImageFileTravelsAndCountsForReuse(String node) throws IOException {
        Path image = lab.work().resolve(node + ".tar");
        Files.copy(lab.work().resolve("one.tar"), image);
        lab.write("in, \"put\"", "data\n");
        lab.write("report.sh", "edition; cat in,*; echo $FLAVOUR $MINE ${PYTHONPATH-unset} \"$OWN\" $FIRST; id -u\n");
        hosts.get(node).run("echo far >'/opt/far, \"away\"'");
        lab.write(node + ".yaml", """
                - run: |
                    sh report.sh >NODE.txt
                    cat /opt/far* >>NODE.txt
                    for name in $(ls); do case $name in *.t?r) exit 9 ;; esac; done
                    echo '{"score": 3}' >$DANDORI_METRICS
                  image: NODE.tar
                  setup: export FIRST=$(edition)
                  strict: true
                  env: {OWN: "it's $(this)"}
                  inputs: ['in, "put"', '/opt/far, "away"']
                  outputs: [NODE.txt]
                  requires: {node: NODE}
                """.replace("NODE", node));
        String uid = hosts.get(node).run("id -u " + accountOn(node));

        String job = user.run("run", "--json", node + ".yaml")
                .succeeded()
                .json()
                .get("id")
                .asText();
        assertThat(lab.read(node + ".txt").lines())
                .containsExactly("one", "data", "image passed unset it's $(this) one", uid, "far");
        assertThat(user.run("results", job, "--json").json().findValue("score").asInt())
                .isEqualTo(3);

        String[] simple = {
            "run",
            "--json",
            "--requires",
            "node=" + node,
            "--image",
            node + ".tar",
            "--outputs",
            node + ".e",
            "--",
            "edition >" + node + ".e"
        };
        assertThat(isReused(simple)).isFalse();
        assertThat(isReused(simple)).isTrue();
        images.save("two", "docker-archive", image);
        assertThat(isReused(simple)).isFalse();
        assertThat(lab.read(node + ".e")).isEqualTo("two\n");

        String unpacked = "find /home /var/tmp -name .dandori-image";
        assertThat(hosts.get(node).run(unpacked)).isNotEmpty();
        user.run("clean").succeeded();
        assertThat(hosts.get(node).run(unpacked)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"apptainer", "podman"})
    void failuresAreTheTasksOwnAndLimitsHold(String node) throws IOException {
        lab.write("cut.tar", "not an archive");
        String job = user.submitTable("""
                defaults: {image: one.tar, requires: {node: %s}}
                tasks:
                  - {id: status, run: exit 125}
                  - {id: stage, run: false | true, strict: true}
                  - {id: absent, run: [java, -version]}
                  - {id: greedy, run: 'exec dd if=/dev/zero of=/dev/null bs=400M count=1000', memory: 150M}
                  - {id: damaged, run: 'true', image: cut.tar}
                """.formatted(node));
        user.awaitJob(job, "failed");

        assertThat(user.task(job, "status").get("exit").asInt()).isEqualTo(125);
        assertThat(user.task(job, "stage").get("exit").asInt()).isEqualTo(1);
        assertThat(user.run("logs", job + "/absent").toString()).contains("the image has no java");
        assertThat(user.run("status", job + "/greedy").out()).contains("150M");
        assertThat(user.run("status", job + "/greedy").out()).contains("memory");
        assertThat(user.run("why", job + "/damaged").out()).contains("'cut.tar' cannot be used");
        assertNothingIsLeft(node);
    }

    @ParameterizedTest
    @ValueSource(strings = {"apptainer", "podman"})
    void aTaskIsFrozenAndCancelledWholeAndHearsOneSignal(String node) {
        Host host = hosts.get(node);
        String job = user.submit("--image", "one.tar", "--requires", "node=" + node, "--", """
                trap 'echo TERM >>/tmp/heard; left=10' TERM
                setsid sh -c 'while :; do echo >>/tmp/ticks; sleep 0.05; done' &
                left=100000; while [ $((left -= 1)) -gt 0 ]; do sleep 0.05; done""");
        Lab.until(() -> assertThat(host.file("/tmp/ticks")).isNotEmptyFile());

        user.run("suspend", job).succeeded();
        String ticksInAWhile = "was=$(wc -l </tmp/ticks); sleep 1; echo $(($(wc -l </tmp/ticks) - was))";
        Lab.until(() -> assertThat(host.run(ticksInAWhile)).isEqualTo("0"));
        user.run("resume", job).succeeded();
        Lab.until(() -> assertThat(host.run(ticksInAWhile)).isNotEqualTo("0"));

        user.run("cancel", job).succeeded();
        user.awaitJob(job, "cancelled");
        assertNothingIsLeft(node);
        assertThat(host.run("cat /tmp/heard")).isEqualTo("TERM");
    }

    @Test
    void aTaskSavesAndGoesOnInANewContainer() {
        String text = """
        trap 'echo saved >$DANDORI_CHECKPOINT_DIR/state; exit 85' TERM
        cat $DANDORI_CHECKPOINT_DIR/state 2>/dev/null || while :; do sleep 0.05; done""";
        assertThat(user.run(
                                "run",
                                "--image",
                                "one.tar",
                                "--requires",
                                "node=podman",
                                "--migrate",
                                "checkpoint",
                                "--checkpoint-every",
                                "2s",
                                "--",
                                text)
                        .succeeded()
                        .out())
                .isEqualTo("saved\n");
    }

    private static void assertNothingIsLeft(String node) {
        Host host = hosts.get(node);
        Lab.until(() -> assertThat(host.run("ps -u " + accountOn(node) + " -o args= | cut -c -200; true"))
                .doesNotContain("podman", "conmon", "catatonit", "Apptainer", "ticks", "dd if"));
        Lab.until(() ->
                assertThat(host.run("ls /var/tmp").lines()).noneMatch(name -> name.matches("dandori-\\w{12}-\\w{8}")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"apptainer", "podman"})
    void aTaskHasItsTerminalAndItsGpu(String node) {
        String text =
                "read typed; test -t 0 && : </dev/tty && echo \"got $typed on $CUDA_VISIBLE_DEVICES $DANDORI_GPUS\";"
                        + " /usr/bin/nvidia-smi -L; exit 7";
        assertThat(user.pipe(
                                "hello\n",
                                "run",
                                "--tty",
                                "--image",
                                "one.tar",
                                "--gpu-memory",
                                "20G",
                                "--requires",
                                "node=" + node,
                                "--",
                                text)
                        .exited(7)
                        .out())
                .contains("got hello on 1 GPU-bbbb", "RTX 4090");
    }

    @Test
    void aTagThatHasMovedIsNeitherReusedNorTakenFromANodesCache() throws IOException {
        String registry = images.serve(hosts.values().toArray(Host[]::new));
        lab.write("tag.yaml", """
                - each: {node: [apptainer, podman]}
                  run: edition >{node}.tag
                  image: %s/tool:latest
                  outputs: ['{node}.tag']
                  requires: {node: '{node}'}
                """.formatted(registry));
        assertThat(user.run("run", "tag.yaml").exited(2).err()).contains("tag.yaml, line 1", "is not in the registry");

        for (String edition : List.of("one", "two")) {
            images.push(edition, registry + "/tool:latest");
            assertThat(user.run("run", "--json", "tag.yaml")
                            .succeeded()
                            .json()
                            .get("tasks")
                            .findValuesAsText("reused"))
                    .containsExactly("false", "false");
            assertThat(lab.read("apptainer.tag") + lab.read("podman.tag")).isEqualTo((edition + "\n").repeat(2));
        }
        assertThat(user.run("run", "--json", "tag.yaml")
                        .succeeded()
                        .json()
                        .get("tasks")
                        .findValuesAsText("reused"))
                .containsExactly("true", "true");

        // From here on only the nodes reach the registry.
        images.push("one", registry + "/tool:latest");
        images.hideFromThisMachine();
        assertThat(user.run("run", "tag.yaml").succeeded().err()).contains("nothing is reused");
        assertThat(lab.read("apptainer.tag") + lab.read("podman.tag")).isEqualTo("one\none\n");
        assertThat(user.run("run", "--dry-run", "tag.yaml").succeeded().out()).contains("its tag may move");
    }

    @Test
    void aTaskGoesOnlyWhereARuntimeHasBeenSeenToWork() throws IOException {
        images.save("two", "sif", lab.work().resolve("two.sif"));
        assertThat(user.run("run", "--image", "two.sif", "--", "edition; echo $DANDORI_NODE")
                        .succeeded()
                        .out())
                .isEqualTo("two\napptainer\n");
        assertThat(user.run("run", "--image", "two.sif", "--requires", "node=podman", "--", "true")
                        .exited(2)
                        .err())
                .contains("needs Apptainer for its image");

        Host podman = hosts.get("podman");
        podman.run(
                "mount --bind /bin/false $(command -v runc); ! command -v crun || mount --bind /bin/false $(command -v crun)");
        String job;
        try {
            assertThat(user.run("doctor", "podman").out()).contains("podman does not work", "to mend");
            Lab.until(() -> assertThat(runtimesOf("podman")).isEmpty());
            job = user.submit("--wait-for-nodes", "--image", "one.tar", "--requires", "node=podman", "--", "true");
            assertThat(user.run("why", job).out()).contains("needs Apptainer or Podman", "dandori doctor podman");
        } finally {
            podman.run("umount $(command -v runc) $(command -v crun)");
            assertThat(user.run("doctor", "podman").out()).contains("podman has run a container");
        }
        user.awaitJob(job, "done");
        assertThat(runtimesOf("podman")).extracting(JsonNode::asText).containsExactly("podman");
    }

    private static JsonNode runtimesOf(String node) {
        return user.run("nodes", node, "--json").succeeded().json().findValue("containers");
    }
}
