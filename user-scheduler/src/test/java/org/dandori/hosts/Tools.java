package org.dandori.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The machine's programs, as system tests need them. */
public final class Tools {
    private Tools() {}

    /** Skips the test without root or one of the programs, each a name or a path; in CI, fails it. */
    public static void requireRootAnd(String... programs) {
        require(System.getProperty("user.name").equals("root"), "needs root");
        for (String program : programs) {
            require(
                    Stream.of("/usr/bin", "/usr/sbin", "/bin", "/sbin")
                            .anyMatch(
                                    folder -> Files.isExecutable(Path.of(folder).resolve(program))),
                    "needs " + program);
        }
    }

    static void require(boolean met, String need) {
        if (!met && "true".equals(System.getenv("CI"))) {
            throw new AssertionError(need);
        }
        assumeTrue(met, need);
    }

    /** What the command prints, stripped. Fails the test if the command fails. */
    public static String run(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.onExit().join().exitValue() != 0) {
                throw new AssertionError(String.join(" ", command) + " failed: " + output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A script in .ci that has printed its first line, and holds what it made until its input ends. */
    public record Held(Process process, String ready) {
        public static Held start(String script, List<String> arguments) {
            Path path = Path.of(System.getProperty("dandori.root"), ".ci", script);
            List<String> command = Stream.concat(Stream.of("bash", path.toString()), arguments.stream())
                    .toList();
            try {
                Process process =
                        new ProcessBuilder(command).redirectErrorStream(true).start();
                String line = process.inputReader(UTF_8).readLine();
                if (line == null || !line.matches("[\\d.]+")) {
                    process.getOutputStream().close();
                    throw new AssertionError(String.join(" ", command) + " failed: " + line);
                }
                return new Held(process, line);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        public void end() {
            try {
                process.getOutputStream().close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            process.onExit().orTimeout(60, TimeUnit.SECONDS).join();
        }
    }
}
