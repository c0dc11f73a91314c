package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.condition.OS;

/** A {@code dandori} command in a process of its own. */
public final class Spawned {
    /** Under nohup or {@code &}, signals that tests send would otherwise stay ignored. */
    private static final List<String> HEEDING_SIGNALS =
            OS.LINUX.isCurrentOs() ? List.of("env", "--default-signal") : List.of();

    private final List<String> arguments;
    private final Path out;
    private final Path err;
    private final Process process;

    Spawned(
            List<String> wrapper,
            List<String> program,
            List<String> arguments,
            Path folder,
            Map<String, String> environment,
            Path stem)
            throws IOException {
        this.arguments = arguments;
        out = Path.of(stem + ".out");
        err = Path.of(stem + ".err");
        List<String> command = new ArrayList<>(HEEDING_SIGNALS);
        command.addAll(wrapper);
        command.addAll(program);
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        process = builder.start();
    }

    /** The words that run {@code dandori} from the test's own class path, with no build. */
    public static List<String> dandori() {
        return dandori(System.getProperty("java.class.path"));
    }

    static List<String> dandori(String classPath) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-cp",
                classPath,
                Main.class.getName());
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    public void awaitErr(String text) {
        Lab.until(() -> assertThat(!process.isAlive() || err().contains(text))
                .as(this::toString)
                .isTrue());
        assertThat(err()).contains(text);
    }

    /** Sends {@code INT}, {@code HUP}, {@code STOP} or the like. */
    public void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** {@code kill -9}, waiting until it is gone. */
    public void kill() throws InterruptedException {
        process.destroyForcibly().waitFor();
    }

    public Result finish() throws InterruptedException {
        assertThat(process.waitFor(Lab.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as(this::toString)
                .isTrue();
        return new Result(arguments, process.exitValue(), out(), err());
    }

    @Override
    public String toString() {
        return "dandori " + arguments.get(0) + (process.isAlive() ? ", running: " : ", ended: ") + err();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
