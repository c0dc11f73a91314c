package org.dandori.cli.run;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.cli.Values;
import org.dandori.cli.job.JobRef;
import org.dandori.cli.output.Words;
import org.dandori.cli.terminal.Attachment;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Return to the terminal of a task that was started with --tty.",
            "Ctrl-] d leaves it running again, and Ctrl-] c cancels it. Its ports are forwarded while you are attached."
                    + " The exit status is the task's own."
        },
        footer = {"dandori attach", "dandori attach 12", "dandori attach --port 6006 12/train"})
public final class AttachCommand extends Subcommand {
    private static final int MOST_JOBS_SEARCHED = 200;

    @Parameters(
            arity = "0..1",
            paramLabel = JobRef.LABEL,
            description = "Default: your latest unfinished job with one.")
    @Nullable
    String typed;

    @Option(names = "--port", paramLabel = "N", description = "Forward this port of the task too.")
    List<String> ports = new ArrayList<>();

    @Option(
            names = {"-q", "--quiet"},
            description = "Say nothing but what goes wrong, and where the ports are.")
    boolean quiet;

    /** The shell's {@code fg} gives this. */
    @Option(names = "--job-control", hidden = true)
    boolean jobControl;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        List<Integer> more = ports.stream()
                .map(port -> Values.parse("--port", port, Numbers::parsePort))
                .toList();
        try (Session session = context.connect()) {
            JobRef ref = typed == null ? latest(session) : JobRef.orLatest(session, typed);
            List<Task> table = ref.table(session).tasks();
            Task task = choose(session, ref, table);
            List<Integer> all = Stream.concat(task.ports().stream(), more.stream())
                    .distinct()
                    .toList();
            JobRef one = new JobRef(ref.job(), table.size() == 1 ? "" : Globs.escape(task.id()));
            context.signals().listen();
            return new TerminalFollower(context, session, one, new Attachment.Options(all, false, jobControl, quiet))
                    .follow();
        }
    }

    private static JobRef latest(Session session) throws IOException, InterruptedException {
        for (JobSummary job : session.call(new DomainRequest.ListJobs(false, false, MOST_JOBS_SEARCHED))
                .jobs()) {
            JobRequest.TablePage start = session.call(new JobRequest.GetTable(job.id(), 0, MOST_JOBS_SEARCHED));
            if (!job.state().ended() && start.tasks().stream().anyMatch(Task::tty)) {
                return new JobRef(job.id(), "");
            }
        }
        throw new InputException("you have no terminal to return to; 'dandori run --tty -- bash' starts one");
    }

    /** Of several, the only one that has not ended. */
    private static Task choose(Session session, JobRef ref, List<Task> table) throws IOException, InterruptedException {
        Map<String, State> states = new HashMap<>();
        ref.forEachPage(session, List.of(), page -> page.tasks().forEach(task -> states.put(task.id(), task.state())));
        List<Task> all = table.stream()
                .filter(task -> task.tty() && states.containsKey(task.id()))
                .toList();
        List<Task> live = all.stream()
                .filter(task -> !states.getOrDefault(task.id(), State.DONE).ended())
                .toList();
        List<Task> choices = live.isEmpty() ? all : live;
        if (choices.isEmpty()) {
            throw new InputException(
                    ref + " was not started with --tty; 'dandori logs -f " + ref + "' follows what it prints");
        }
        if (choices.size() > 1) {
            List<String> names = choices.stream()
                    .map(task -> new JobRef(ref.job(), task.id()).toString())
                    .toList();
            throw new InputException("several tasks have a terminal; name one: " + Words.some(names, 5));
        }
        return choices.get(0);
    }
}
