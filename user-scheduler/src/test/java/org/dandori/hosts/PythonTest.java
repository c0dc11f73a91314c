package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;
import org.dandori.internal.text.ShellWords;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Installs the wheel away from the checkout, makes domains, and runs the tests in python/tests on them. */
@Tag("system")
class PythonTest {
    private static final Path ROOT = Path.of(System.getProperty("dandori.root"));
    private static final Path CONDA = Path.of("/opt/dandori-python");
    private static final String PYTHON = CONDA + "/bin/python";

    @TempDir
    static Path installed;

    @TempDir
    Path folder;

    @BeforeAll
    static void install() throws IOException {
        Tools.require(Files.isDirectory(CONDA), "needs " + CONDA + "; see .ci/setup");
        Tools.run(
                "bash",
                ROOT + "/user-scheduler/src/dist/wheel",
                ROOT + "/python",
                installed + "/built",
                System.getProperty("java.home") + "/bin/java");
        Tools.run(
                PYTHON,
                "-m",
                "pip",
                "install",
                "--quiet",
                "--no-index",
                "--no-deps",
                "--find-links",
                installed + "/built",
                "--target",
                installed + "/packages",
                "dandori");
        Path command = Files.createDirectory(installed.resolve("bin")).resolve("dandori");
        Files.writeString(command, "#!/bin/sh\nexec " + ShellWords.join(Spawned.dandori()) + " \"$@\"\n");
        Files.setPosixFilePermissions(command, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    @Test
    void thePackageStartsAPrivateDomainAndPassesItsTestsThere() throws Exception {
        try (Lab lab = new Lab(folder)) {
            // Values larger than the manager's cache arrive only if they are pinned.
            Account user = lab.admin().with("DANDORI_CACHE", "1M");
            passes(user, PYTHON, "test_executor", "test_joblib");
            passes(user, "/usr/bin/python3", "test_joblib");
            assertThat(python(user, PYTHON, ROOT + "/samples/python/search.py"))
                    .contains("best: {'C': 10, 'gamma': 0.001}, accuracy 0.9761");
            Lab.until(() -> {
                user.run("clean").succeeded();
                assertThat(Tools.run("find", user.home().local() + "/manager/data/files/contents", "-type", "f"))
                        .as("contents that are still pinned")
                        .isEmpty();
            });
        }
    }

    @Test
    void callsRunOnNodesThatHaveTheEnvironmentWhateverTheirDisksAndAccounts() throws Exception {
        try (Islands islands = new Islands(folder)) {
            Path packages = folder.resolve("site-packages");
            String install = "mkdir -p %1$s/gauge-%2$d.0.dist-info && echo VERSION = %2$d >%1$s/gauge.py";
            Host apart = islands.host("apart", "--share", CONDA.toString());
            apart.run(install.formatted(packages, 2));
            Tools.run("sh", "-c", install.formatted(packages, 1));
            islands.join(apart, Map.of(), "--accept", "accounts");
            islands.join(islands.host("bare"), Map.of(), "--accept", "accounts");
            islands.lab.startNode("near", "--accept", "everyone-as-me", "--cpus", "1", "--speed", "1");
            islands.lab.awaitNodes("apart", "bare", "near");
            Account alice = islands.lab.addUser("alice", "--account", "alice");
            passes(alice.with("UNEQUAL_PACKAGES", packages.toString()), PYTHON, "test_apart");
        }
    }

    private void passes(Account user, String python, String... modules) throws Exception {
        List<String> words = new ArrayList<>(List.of(python, "-m", "unittest"));
        words.addAll(List.of(modules));
        assertThat(python(user, words.toArray(String[]::new)))
                .containsPattern("Ran [1-9]\\d* tests")
                .endsWith("OK\n");
    }

    private String python(Account user, String... words) throws Exception {
        Path said = folder.resolve("said");
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of("env", "--default-signal"), Stream.of(words))
                                .toList())
                .directory(folder.resolve("work").toFile())
                .redirectErrorStream(true)
                .redirectOutput(said.toFile());
        builder.environment().clear();
        builder.environment().putAll(user.environment());
        builder.environment().put("PATH", installed + "/bin:/usr/bin:/bin");
        builder.environment().put("PYTHONPATH", installed + "/packages:" + ROOT + "/python/tests");
        Process process = builder.start();
        try {
            assertThat(process.waitFor(8, TimeUnit.MINUTES) ? process.exitValue() : -1)
                    .as(Files.readString(said))
                    .isZero();
            return Files.readString(said);
        } finally {
            process.destroyForcibly();
        }
    }
}
