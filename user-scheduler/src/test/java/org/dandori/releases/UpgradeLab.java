package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;

/** A lab whose node {@code ws} runs another build than its manager: the same classes, and one file more. */
final class UpgradeLab implements AutoCloseable {
    /** Prints 1, 2, 3 and so on until told to stop, and notes each of its starts. */
    static final String COUNTER = "echo $$ >>starts; n=0; until test -e finish; do echo $((n += 1)); sleep 0.1; done";

    final Lab lab;
    final Account admin;
    private final Path root;

    UpgradeLab(Path root) throws IOException {
        this.root = root;
        lab = new Lab(root);
        admin = lab.admin();
    }

    /** The class path of a build that has this file before all others. */
    String buildWith(String file, String text) throws IOException {
        Path folder = Files.createTempDirectory(root, "build");
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), text);
        return folder + File.pathSeparator + System.getProperty("java.class.path");
    }

    Spawned join(Account node, String classPath, String... options) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("agent", "--name", "ws", "--dedicated", "--speed", "1", "--join"));
        arguments.add(admin.run("node", "invite").succeeded().line());
        arguments.addAll(List.of(options));
        return node.spawnFrom(classPath, arguments.toArray(String[]::new));
    }

    JsonNode build() {
        return admin.run("nodes", "ws", "--json").succeeded().json().get(0).get("build");
    }

    void awaitOutdated() {
        lab.awaitNodes("ws");
        Lab.until(() -> assertThat(build().get("outdated").asBoolean()).isTrue());
    }

    void awaitStage(String stage) {
        Lab.until(() ->
                assertThat(build().path("stage").asText()).as("%s", build()).isEqualTo(stage));
    }

    void awaitUpgraded() {
        Lab.until(() -> {
            JsonNode build = build();
            assertThat(build.hasNonNull("stage") || build.get("outdated").asBoolean())
                    .as("%s", build)
                    .isFalse();
        });
    }

    String startCounter() {
        String job = admin.submit("--", COUNTER);
        Lab.until(() -> assertThat(admin.run("logs", job).out()).startsWith("1\n"));
        return job;
    }

    /** The counter has been started so many times, and the last has lost and repeated no line. */
    void finishCounter(String job, int starts) throws IOException {
        Lab.until(() -> assertThat(lab.read("starts").lines()).hasSize(starts));
        long before = admin.run("logs", job).out().lines().count();
        Lab.until(() -> assertThat(admin.run("logs", job).out().lines().count()).isGreaterThan(before));
        lab.write("finish", "");
        admin.awaitJob(job, "done");
        assertCounted(admin.run("logs", job).out());
        assertThat(lab.read("starts").lines()).hasSize(starts);
    }

    static void assertCounted(String output) {
        assertThat(output.lines().toList())
                .isNotEmpty()
                .isEqualTo(LongStream.rangeClosed(1, output.lines().count())
                        .mapToObj(Long::toString)
                        .toList());
    }

    @Override
    public void close() throws IOException {
        lab.close();
    }
}
