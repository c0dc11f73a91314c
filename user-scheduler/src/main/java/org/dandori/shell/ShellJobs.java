package org.dandori.shell;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.job.Phrases;
import org.dandori.cli.run.Follower;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.startup.Connector;
import org.jspecify.annotations.Nullable;

/** The jobs that this shell has put in the background or stopped. A job's number is its id in the domain. */
final class ShellJobs {
    private final ShellState surroundings;

    /** The current job is last. Guarded by this object, as notices are gathered on another thread. */
    private final Map<String, Job> jobs = new LinkedHashMap<>();

    /** @param follower takes up where it left off, so that no output is shown twice */
    private record Job(String text, boolean showsOutput, boolean stopped, Signals.@Nullable Detached follower) {}

    ShellJobs(ShellState surroundings) {
        this.surroundings = surroundings;
    }

    synchronized List<String> ids() {
        return List.copyOf(jobs.keySet());
    }

    /** {@code %12} and {@code %12/task} lose their sign, and {@code %%}, {@code %+} and {@code %-} are as in bash. */
    synchronized String resolve(String word) {
        if (word.matches("%[0-9]+(/.*)?")) {
            return word.substring(1);
        }
        if (!word.matches("%[%+-]?")) {
            return word;
        }
        int place = jobs.size() - (word.equals("%-") ? 2 : 1);
        if (place < 0) {
            throw new InputException("this shell has no current job; 'jobs' lists yours, and 'fg JOB' follows one");
        }
        return ids().get(place);
    }

    int inBackground(Context context, List<String> arguments, String text, boolean showsOutput) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        List<String> submit = new ArrayList<>(List.of("submit"));
        List<String> options =
                arguments.stream().takeWhile(word -> !word.equals("--")).toList();
        if (options.stream().anyMatch(Set.of("--json", "--dry-run", "-n", "--help", "-h")::contains)) {
            throw new InputException("& goes with starting a job, not with --json, --dry-run or --help");
        }
        if (!options.contains("-q") && !options.contains("--quiet")) {
            submit.add("--quiet");
        }
        submit.addAll(arguments);
        int status = Dispatcher.execute(
                Interpreter.printingTo(context, new PrintStream(printed, true, StandardCharsets.UTF_8)), submit);
        if (status == Exit.DONE) {
            String id = printed.toString(StandardCharsets.UTF_8).strip();
            remember(id, new Job(text, showsOutput, false, null));
            surroundings.lastJob = id;
            if (context.terminal().feedsIn()) {
                context.say("[" + id + "] " + text);
            }
        }
        return status;
    }

    /** After a command in the foreground: suspends its job if Ctrl-Z ended it. */
    void afterForeground(String text) throws IOException, InterruptedException {
        Context context = surroundings.context();
        Optional<Signals.Detached> detached = context.signals().takeDetached();
        if (detached.isPresent()) {
            String id = detached.get().job();
            surroundings.context().call(new JobRequest.Suspend(id, ""));
            remember(id, new Job(text, true, true, detached.get()));
            context.say("\n" + line(id, "Stopped", text));
        }
    }

    int foreground(List<String> arguments) throws IOException, InterruptedException {
        String id = one("fg", arguments);
        Context context = surroundings.context();
        JobSummary summary = summary(id);
        Job job = Objects.requireNonNullElse(
                forget(id), new Job(summary.name(), summary.counts().total() == 1, false, null));
        context.say(job.text());
        surroundings.context().call(new JobRequest.Resume(id, ""));
        int status;
        try (Session session = context.connect()) {
            Follower follower = new Follower(context, session, id);
            if (job.follower() != null) {
                status = job.follower().follow();
            } else if (summary.counts().total() == 1
                    && session.call(new JobRequest.GetTable(id, 0, 1))
                            .tasks()
                            .get(0)
                            .tty()) {
                status = Dispatcher.execute(context, List.of("attach", "--job-control", "--quiet", id));
            } else {
                status = (job.showsOutput() ? follower.terse().showOutput().ownStatus(true) : follower).followAsOwner();
            }
        }
        afterForeground(job.text());
        return status;
    }

    int background(List<String> arguments) throws IOException, InterruptedException {
        String id = one("bg", arguments);
        JobSummary summary = summary(id);
        if (summary.state().ended()) {
            throw new InputException("job " + id + " has ended");
        }
        surroundings.context().call(new JobRequest.Resume(id, ""));
        Job job = Objects.requireNonNullElse(
                forget(id), new Job(summary.name(), summary.counts().total() == 1, false, null));
        remember(id, new Job(job.text(), job.showsOutput(), false, job.follower()));
        surroundings.lastJob = id;
        surroundings.context().say("[" + id + "] " + job.text() + " &");
        return Exit.DONE;
    }

    int kill(List<String> arguments) {
        boolean named = !arguments.isEmpty() && arguments.get(0).startsWith("-");
        String signal = named ? arguments.get(0).toUpperCase(Locale.ROOT).replaceFirst("^-(SIG)?", "") : "TERM";
        String command = switch (signal) {
            case "STOP", "TSTP" -> "suspend";
            case "CONT" -> "resume";
            case "TERM", "KILL", "INT", "HUP", "QUIT", "1", "2", "3", "9", "15" -> "cancel";
            default ->
                throw new InputException("kill: a job can be ended (-TERM), suspended (-STOP) or resumed (-CONT)");
        };
        List<String> targets = arguments.subList(named ? 1 : 0, arguments.size());
        if (targets.isEmpty()) {
            throw new InputException("kill: name a job, as in 'kill %12'; '!kill PID' signals a process here");
        }
        return Dispatcher.execute(
                surroundings.context(),
                Stream.concat(Stream.of(command), targets.stream().map(this::resolve))
                        .toList());
    }

    /** With no arguments, for every job that this shell has running. Unlike bash's, it fails if one of them did. */
    int await(List<String> arguments) throws IOException, InterruptedException {
        List<String> targets;
        synchronized (this) {
            targets = arguments.isEmpty()
                    ? jobs.entrySet().stream()
                            .filter(job -> !job.getValue().stopped())
                            .map(Map.Entry::getKey)
                            .toList()
                    : arguments.stream().map(this::resolve).toList();
        }
        if (targets.isEmpty()) {
            return Exit.DONE;
        }
        int status = Dispatcher.execute(
                surroundings.context(),
                Stream.concat(Stream.of("wait"), targets.stream()).toList());
        if (status > Exit.FAILED) {
            return status;
        }
        Job last = forget(targets.get(targets.size() - 1));
        targets.forEach(this::forget);
        boolean ofProgram = status == Exit.FAILED && !arguments.isEmpty() && (last == null || last.showsOutput());
        return ofProgram ? Math.max(status, ownStatus(targets.get(targets.size() - 1))) : status;
    }

    /** That of a lone task, which is what bash reports for the last job that is named. */
    private int ownStatus(String target) throws IOException, InterruptedException {
        try (Session session = surroundings.context().connect()) {
            List<TaskStatus> tasks = JobRef.orLatest(session, target)
                    .firstPage(session, List.of(), 2)
                    .tasks();
            return tasks.size() == 1 ? Exit.of(tasks.get(0)) : Exit.FAILED;
        }
    }

    /** One line for each job that has ended since the last call. */
    List<String> notices(Context context) throws InterruptedException {
        List<String> ids = ids();
        List<String> lines = new ArrayList<>();
        if (ids.isEmpty()) {
            return lines;
        }
        try (Session session = context.connect()) {
            // Looking for news must not start a domain that the user has stopped.
            if (new Connector(context.home(), context.environment(), notice -> {}).wouldStart()) {
                return lines;
            }
            for (String id : ids) {
                JobSummary summary = session.call(new JobRequest.GetStatus(id, "", List.of(), 0, 0))
                        .summary();
                Job job = summary.state().ended() ? forget(id) : null;
                if (job != null) {
                    String word = summary.state().word();
                    String counts = summary.counts().total() > 1 ? ": " + Phrases.counts(summary.counts()) : "";
                    lines.add(line(id, Character.toUpperCase(word.charAt(0)) + word.substring(1), job.text()) + "  ("
                            + Durations.format(Phrases.age(summary, summary.ended())) + counts + "; 'logs " + id
                            + "' has its output)");
                }
            }
        } catch (IOException | RefusedException away) {
            // The jobs are safe, and the next look may find the manager back.
        }
        return lines;
    }

    private static String line(String id, String state, String text) {
        return "[" + id + "] " + state + "  " + Printable.shorten(Printable.line(text), 60);
    }

    private String one(String command, List<String> arguments) {
        if (arguments.size() > 1) {
            throw new InputException(command + " takes one job");
        }
        return resolve(arguments.isEmpty() ? "%%" : arguments.get(0));
    }

    private JobSummary summary(String id) throws IOException, InterruptedException {
        return surroundings
                .context()
                .call(new JobRequest.GetStatus(id, "", List.of(), 0, 0))
                .summary();
    }

    private synchronized void remember(String id, Job job) {
        jobs.put(id, job);
    }

    private synchronized @Nullable Job forget(String id) {
        return jobs.remove(id);
    }
}
