package org.dandori.remote.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.exec.CommandLine;
import org.apache.commons.exec.DefaultExecutor;
import org.apache.commons.exec.ExecuteWatchdog;
import org.apache.commons.exec.PumpStreamHandler;

/** Runs helper programs on this machine. */
public final class LocalPrograms {
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private LocalPrograms() {}

    /** This machine, with the given variables. */
    public static Shell localShell(Map<String, String> environment) {
        return (script, input) -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            SshConnection.writeScript(script, bytes);
            input.writeTo(bytes);
            return run(List.of("/bin/sh", "-c", SshConnection.READ_SCRIPT), bytes.toByteArray(), environment);
        };
    }

    public static Shell.Result run(List<String> words) throws IOException {
        return run(words, new byte[0], System.getenv());
    }

    private static Shell.Result run(List<String> words, byte[] input, Map<String, String> environment)
            throws IOException {
        CommandLine command = new CommandLine(words.get(0));
        words.subList(1, words.size()).forEach(word -> command.addArgument(word, false));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        DefaultExecutor executor = DefaultExecutor.builder().get();
        executor.setExitValues(null);
        executor.setWatchdog(ExecuteWatchdog.builder().setTimeout(PATIENCE).get());
        executor.setStreamHandler(new PumpStreamHandler(output, errors, new ByteArrayInputStream(input)));
        int exit = executor.execute(command, environment);
        return new Shell.Result(exit, output.toString(UTF_8), errors.toString(UTF_8));
    }
}
