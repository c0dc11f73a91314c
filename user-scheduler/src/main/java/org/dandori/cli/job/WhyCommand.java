package org.dandori.cli.job;

import java.io.IOException;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.Session;
import org.dandori.cli.output.Style;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.text.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Explain why a job or a task is waiting, suspended or failed.",
        footer = {"dandori why 12", "dandori why 12/merge"})
public final class WhyCommand extends ReportingCommand {
    @Mixin
    JobArgument.OneTask target = new JobArgument.OneTask();

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        JobRequest.Explanation explanation;
        try (Session session = context.connect()) {
            JobRef ref = JobRef.orLatest(session, target.typed);
            explanation = session.call(new JobRequest.Why(ref.job(), ref.task()));
        }
        if (json) {
            JsonOutput.print(context, Reply.of(explanation));
            return Exit.DONE;
        }
        Style style = context.outStyle();
        if (!explanation.summary().isEmpty()) {
            context.out().println(Printable.lines(explanation.summary()));
        }
        for (JobRequest.Reason task : explanation.tasks()) {
            context.out()
                    .println(style.bold(Printable.line(task.task())) + " ("
                            + style.state(task.state().word()) + "): " + Printable.lines(task.reason()));
            task.details().forEach(detail -> context.out().println("    " + Printable.line(detail)));
        }
        return Exit.DONE;
    }

    record Reply(String id, String state, String summary, List<TaskReply> tasks) {
        static Reply of(JobRequest.Explanation explanation) {
            List<TaskReply> tasks = explanation.tasks().stream()
                    .map(task -> new TaskReply(task.task(), task.state().word(), task.reason(), task.details()))
                    .toList();
            return new Reply(explanation.job(), explanation.state().word(), explanation.summary(), tasks);
        }
    }

    record TaskReply(String id, String state, String reason, List<String> details) {}
}
