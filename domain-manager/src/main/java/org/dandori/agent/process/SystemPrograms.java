package org.dandori.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ExecuteWatchdog;
import org.apache.commons.exec.PumpStreamHandler;

/** Runs the system's own programs for the agent, through Commons Exec. */
public final class SystemPrograms {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private SystemPrograms() {}

    /** What a short command prints; empty where it is not installed, fails or hangs. */
    public static Optional<String> output(String... argv) {
        return output(PATIENCE, List.of(argv));
    }

    public static Optional<String> output(Duration limit, List<String> argv) {
        String program = argv.get(0).startsWith("/") ? argv.get(0) : ProgramSearch.helper(argv.get(0));
        if (program == null) {
            return Optional.empty();
        }
        try {
            Printed printed = run(limit, program, argv.subList(1, argv.size()));
            return printed.status() == 0 ? Optional.of(printed.output()) : Optional.empty();
        } catch (IOException failed) {
            return Optional.empty();
        }
    }

    /** What a program printed, and its exit status. */
    public record Printed(int status, String output, String errors) {}

    /** Runs the program at this path, and ends it once the time is up. */
    public static Printed run(Duration limit, String program, List<String> arguments) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        DefaultExecutor executor = DefaultExecutor.builder()
                .setExecuteStreamHandler(new PumpStreamHandler(output, errors))
                .get();
        executor.setExitValues(null);
        executor.setWatchdog(ExecuteWatchdog.builder().setTimeout(limit).get());
        int status = executor.execute(exactly(program, arguments));
        return new Printed(status, output.toString(UTF_8), errors.toString(UTF_8));
    }

    /** Commons Exec trims and quotes the arguments it is given; these reach the program as they are. */
    static CommandLine exactly(String program, List<String> arguments) {
        return new CommandLine(program) {
            @Override
            public String[] toStrings() {
                return Stream.concat(Stream.of(program), arguments.stream()).toArray(String[]::new);
            }
        };
    }
}
