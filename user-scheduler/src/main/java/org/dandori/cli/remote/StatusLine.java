package org.dandori.cli.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.internal.text.Printable;

/** What each host is doing, on one line of a terminal, and the messages and questions that interrupt it. Any thread. */
public final class StatusLine implements AutoCloseable {
    private static final String ERASE = "\r\u001b[K";
    // The shell, unlike this process, outlives Ctrl-C long enough to turn the echo on again.
    private static final String READ = """
            trap 'stty echo; exit 1' INT TERM
            [ "$2" = false ] || stty -echo
            printf %s "$1" >/dev/tty
            IFS= read -r answer; status=$?
            [ "$2" = false ] || { stty echo; echo >/dev/tty; }
            printf %s "$answer"; exit $status
            """;

    private final Context context;
    private final boolean live;
    private final int hosts;
    private final Map<String, String> steps = new LinkedHashMap<>();
    private int finished;

    public StatusLine(Context context, int hosts) {
        this.context = context;
        this.hosts = hosts;
        live = context.terminal().showsErr()
                && !"dumb".equals(context.environment().get("TERM"));
    }

    public synchronized void step(String host, String step) {
        if (!step.equals(steps.put(host, step))) {
            draw();
        }
    }

    synchronized void finish(String host, Runnable report) {
        steps.remove(host);
        finished++;
        close();
        report.run();
        draw();
    }

    private void draw() {
        if (live && !steps.isEmpty()) {
            String line = steps.entrySet().stream()
                    .map(step -> step.getKey() + ": " + step.getValue())
                    .collect(Collectors.joining(", ", hosts > 1 ? "[" + finished + "/" + hosts + "] " : "", ""));
            context.err()
                    .print(ERASE + Printable.shorten(line, context.terminal().width() - 1));
            context.err().flush();
        }
    }

    /** Like ssh, asks on the terminal itself, and nowhere else. */
    synchronized Optional<String> ask(String prompt, boolean secret) {
        if (!context.terminal().feedsIn() && !context.terminal().showsErr()) {
            return Optional.empty();
        }
        close();
        try {
            Process reader = new ProcessBuilder("/bin/sh", "-c", READ, "sh", prompt, Boolean.toString(secret))
                    .redirectInput(new File("/dev/tty"))
                    .start();
            String answer = new String(reader.getInputStream().readAllBytes(), UTF_8);
            return reader.onExit().join().exitValue() == 0 ? Optional.of(answer) : Optional.empty();
        } catch (IOException noTerminal) {
            return Optional.empty();
        }
    }

    @Override
    public synchronized void close() {
        if (live) {
            context.err().print(ERASE);
            context.err().flush();
        }
    }
}
