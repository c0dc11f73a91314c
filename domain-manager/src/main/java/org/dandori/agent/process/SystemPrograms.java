package org.dandori.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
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
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        DefaultExecutor executor = DefaultExecutor.builder()
                .setExecuteStreamHandler(new PumpStreamHandler(printed, OutputStream.nullOutputStream()))
                .get();
        executor.setWatchdog(ExecuteWatchdog.builder().setTimeout(limit).get());
        try {
            executor.execute(exactly(program, argv.subList(1, argv.size())));
            return Optional.of(printed.toString(UTF_8));
        } catch (IOException failed) {
            return Optional.empty();
        }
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
