package org.dandori.cli;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.cli.output.Terminal;

/** Runs commands inside the test's own JVM, which spares a start-up for each. */
public final class InProcess {
    private InProcess() {}

    /** Runs in {@code folder}, with a home of its own there. */
    public static Result run(Path folder, String... arguments) {
        Map<String, String> environment =
                Map.of("DANDORI_HOME", folder.resolve(".home").toString(), "PATH", System.getenv("PATH"));
        return run(folder, environment, "", List.of(arguments));
    }

    public static Result run(Path folder, Map<String, String> environment, String input, List<String> arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Context context = new Context(
                new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)),
                new PrintStream(out, false, StandardCharsets.UTF_8),
                new PrintStream(err, false, StandardCharsets.UTF_8),
                folder,
                environment,
                Terminal.NONE,
                new Signals());
        int status = Dispatcher.execute(context, arguments);
        return new Result(
                arguments, status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }
}
