package org.dandori.releases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The first release, built from its commit and kept under {@code target}. */
public final class FirstRelease {
    private static final String COMMIT = "7caed871968604b94e1072406db5a93bf2c107a2";
    private static final Path ROOT = Path.of(System.getProperty("dandori.root"));
    private static final Path FOLDER = ROOT.resolve("target/releases").resolve(COMMIT);

    /** The jars appear in one move, so a build that was cut short is never taken for one. */
    private static final String BUILD = """
            set -euo pipefail
            rm -rf source && mkdir source
            git -C "$1" archive "$2" | tar xf - -C source
            (cd source && mvn -B -q -Dquick -Dmaven.test.skip=true -pl user-scheduler -am package)
            mv source/user-scheduler/target/user-scheduler-*.jar source/user-scheduler/target/lib/
            mv source/user-scheduler/target/lib lib
            rm -rf source
            """;

    private FirstRelease() {}

    /** Builds it if need be. Skips the test, saying so, in a checkout without that commit. */
    public static String classPath() throws IOException, InterruptedException {
        Files.createDirectories(FOLDER);
        // Tests run in two processes, and both may come to want it at once.
        try (FileChannel turn =
                FileChannel.open(FOLDER.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            turn.lock();
            if (!Files.exists(FOLDER.resolve("lib"))) {
                assumeTrue(
                        bash("git -C \"$1\" cat-file -e \"$2\"") == 0,
                        "this checkout lacks the first release's commit " + COMMIT + "; try 'git fetch --unshallow'");
                assertThat(bash(BUILD))
                        .as("the build of the first release; see %s", FOLDER.resolve("log"))
                        .isZero();
            }
        }
        // With a folder first it has no build time, and so does not take today's processes for older ones to replace.
        return FOLDER + File.pathSeparator + FOLDER.resolve("lib/*");
    }

    private static int bash(String script) throws IOException, InterruptedException {
        return new ProcessBuilder("bash", "-c", script, "bash", ROOT.toString(), COMMIT)
                .directory(FOLDER.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(FOLDER.resolve("log").toFile())
                .start()
                .waitFor();
    }
}
