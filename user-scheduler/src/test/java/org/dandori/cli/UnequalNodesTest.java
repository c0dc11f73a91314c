package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A manager and three agents of different speeds, each a process of its own. */
@Tag("system")
class UnequalNodesTest {
    static Lab lab;
    static Account me;
    static Spawned manager;

    @BeforeAll
    static void open(@TempDir Path root) throws IOException {
        lab = new Lab(root);
        me = lab.admin();
        manager = lab.startManager();
        lab.startNode("fast", "--cpus", "1", "--speed", "4");
        lab.startNode("middling", "--cpus", "1", "--speed", "2");
        lab.startNode("slow", "--cpus", "1", "--speed", "0.5");
        lab.awaitNodes("fast", "middling", "slow");
    }

    @AfterAll
    static void close() throws IOException {
        lab.close();
    }

    @Test
    void theSampleRendersItsPictureAcrossTheNodes() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("dandori.root"), "samples", "render"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                lab.write("render/" + file.getFileName(), Files.readString(file));
            }
        }
        Result result = me.run("run", "render/small.yaml").succeeded();
        assertThat(result.err()).contains("10 done", "Result: render/out/picture-480.png");
        BufferedImage picture =
                ImageIO.read(lab.work().resolve("render/out/picture-480.png").toFile());
        ByteBuffer pixels = ByteBuffer.allocate(Integer.BYTES * 480 * 270);
        IntStream.of(picture.getRGB(0, 0, 480, 270, null, 0, 480)).forEach(pixel -> pixels.putInt(pixel & 0xffffff));
        CRC32 checksum = new CRC32();
        checksum.update(pixels.array());
        assertThat(checksum.getValue()).isEqualTo(0x4f6bcb49L);
        assertThat(me.run("status", "--json").json().findValues("nodes").stream()
                        .distinct())
                .hasSizeGreaterThan(1);
    }

    @Test
    void underOrderedTheHeaviestOfThoseThatStartTogetherIsOnTheFastestNode() {
        JsonNode job = me.pipe("""
                tasks:
                  - {id: light, run: sleep 0.2, work: 1, order: 1}
                  - {id: heavy, run: sleep 0.2, work: 9, order: 2}
                  - {id: medium, run: sleep 0.2, work: 3, order: 3}
                """, "run", "-", "--policy", "ordered", "--json")
                .succeeded()
                .json();
        assertThat(job.get("policyUsed").asText()).isEqualTo("ordered");
        assertThat(job.findValues("nodes").stream().map(nodes -> nodes.get(0).asText()))
                .containsExactly("slow", "fast", "middling");
    }

    @Test
    void killingTheManagerDisturbsNoTaskAndRepeatsNone() throws Exception {
        lab.write("record.yaml", """
                policy: fifo
                tasks:
                  - id: t{i}
                    each: {i: {range: 1-9}}
                    run: echo {i} >> starts; until test -e manager-is-dead; do sleep 0.05; done; echo {i} >> ends
                """);
        Spawned run = me.spawn("run", "record.yaml", "--json");
        Lab.until(() -> assertThat(lab.read("starts")).hasLineCount(3));
        manager.kill();
        run.awaitErr("Lost the manager");
        me.run("jobs").exited(3);
        lab.write("manager-is-dead", "");
        Lab.until(() -> assertThat(lab.read("ends").lines().count()).isGreaterThanOrEqualTo(3));
        manager = lab.startManager();

        JsonNode job = run.finish().succeeded().json();
        assertThat(job.findValuesAsText("attemptCount")).hasSize(9).containsOnly("1");
        String[] each = IntStream.rangeClosed(1, 9).mapToObj(String::valueOf).toArray(String[]::new);
        assertThat(lab.read("starts").lines()).containsExactlyInAnyOrder(each);
        assertThat(lab.read("ends").lines()).containsExactlyInAnyOrder(each);
        lab.awaitNodes("fast", "middling", "slow");
    }

    @Test
    void anOrderlyRestartIsRiddenOutToo() throws Exception {
        Spawned run = me.spawn("run", "--", "echo before; until test -e restarted; do sleep 0.05; done; echo after");
        Lab.until(() -> assertThat(run.out()).isEqualTo("before\n"));
        me.run("domain", "stop").succeeded();
        manager.finish();
        manager = lab.startManager();
        lab.write("restarted", "");
        assertThat(run.finish().succeeded().out()).isEqualTo("before\nafter\n");
        lab.awaitNodes("fast", "middling", "slow");
    }

    @Test
    void aTaskMovesByHandAndOffADrainedNode() throws IOException {
        String job = me.submit("--", "echo $DANDORI_NODE >> visited; until test -e arrived; do sleep 0.05; done");
        Lab.until(() -> assertThat(lab.read("visited")).hasLineCount(1));
        String target = lab.read("visited").equals("slow\n") ? "fast" : "slow";
        me.run("move", job + "/1", target).succeeded();
        Lab.until(() -> assertThat(lab.read("visited")).hasLineCount(2).endsWith(target + "\n"));
        me.run("node", "drain", target).succeeded();
        Lab.until(() -> assertThat(lab.read("visited")).hasLineCount(3).doesNotEndWith(target + "\n"));
        Lab.until(() -> assertThat(me.run("nodes", target, "--json")
                        .json()
                        .at("/0/admission")
                        .asText())
                .isEqualTo("drained"));
        lab.write("arrived", "");
        me.run("wait", job).succeeded();
        assertThat(me.run("status", job).out()).contains("Lost");
        me.run("node", "resume", target).succeeded();
    }

    @Test
    void aLabelSteersTasks() {
        me.run("run", "--requires", "labels=matlab", "--", "true").exited(2);
        me.run("node", "set", "slow", "--label", "matlab").succeeded();
        assertThat(me.run("run", "--requires", "labels=matlab", "--", "echo $DANDORI_NODE")
                        .succeeded()
                        .line())
                .isEqualTo("slow");
    }
}
