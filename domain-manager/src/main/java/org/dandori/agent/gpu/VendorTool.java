package org.dandori.agent.gpu;

import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.agent.process.SystemPrograms;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/** A vendor's command-line tool, which a broken driver can make fail or hang. One thread uses it. */
final class VendorTool {
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final Pattern FIGURE = Pattern.compile("\\s*([0-9]{1,15})");
    private static final int LONGEST_MESSAGE = 300;

    private final String name;
    private final Supplier<@Nullable String> locate;
    private final ExecutorService threads = Threads.pool("agent-gpu-tool");
    private @Nullable Future<SystemPrograms.Printed> call;

    /** @param failure one line with the tool's own words; empty if it succeeded */
    record Answer(String output, String failure) {}

    /** @param locate gives its path, or null while it is not installed */
    VendorTool(String name, Supplier<@Nullable String> locate) {
        this.name = name;
        this.locate = locate;
    }

    /** The tool on the agent's PATH, or else in a folder where its vendor puts it. */
    static VendorTool installed(String name, String folder) {
        File usual = new File(folder, name);
        return new VendorTool(name, () -> {
            String found = ProgramSearch.helper(name);
            return found == null && usual.canExecute() ? usual.getPath() : found;
        });
    }

    boolean isInstalled() {
        return locate.get() != null;
    }

    Answer ask(String... arguments) throws InterruptedException {
        String program = locate.get();
        Answer silence = new Answer("", name + " did not answer within " + PATIENCE.toSeconds() + " s");
        if (program == null) {
            return new Answer("", name + " is not installed");
        }
        // A process that is stuck in the driver cannot be killed, and more of them would only pile up.
        if (call != null && !call.isDone()) {
            return silence;
        }
        call = threads.submit(() -> SystemPrograms.run(PATIENCE.plusSeconds(1), program, List.of(arguments)));
        try {
            SystemPrograms.Printed printed = call.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            return new Answer(printed.output(), printed.status() == 0 ? "" : failure(printed));
        } catch (TimeoutException stuck) {
            return silence;
        } catch (ExecutionException failed) {
            return new Answer("", name + " cannot be run: " + failed.getCause());
        }
    }

    /** nvidia-smi prints its errors among its results, whose figures would make each failure seem a new one. */
    private String failure(SystemPrograms.Printed printed) {
        String said = Stream.concat(printed.errors().lines(), printed.output().lines())
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.matches("[0-9]+,.*"))
                .collect(Collectors.joining(" "));
        return name + " failed with exit status " + printed.status()
                + (said.isEmpty() ? "" : ": " + Printable.shorten(said, LONGEST_MESSAGE));
    }

    /** The whole number that a figure starts with; null for one such as {@code [N/A]}. */
    static @Nullable Long figure(String text) {
        Matcher number = FIGURE.matcher(text);
        return number.lookingAt() ? Long.valueOf(number.group(1)) : null;
    }

    /** As {@link #figure}, with 0 for an unknown one. */
    static long amount(String text) {
        return Objects.requireNonNullElse(figure(text), 0L);
    }

    static @Nullable Integer percent(String text) {
        Long figure = figure(text);
        return figure == null ? null : Integer.valueOf((int) Math.min(100, figure));
    }
}
