package org.dandori.cli.run;

import java.io.IOException;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.cli.job.Phrases;
import org.dandori.cli.output.Words;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.State;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.spawning.Parent;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(
        customSynopsis = {
            "dandori spawn [--wait] TABLE|PROGRAM|-",
            "       dandori spawn [--wait] [OPTIONS] -- COMMAND [::: VALUE...]",
            "       dandori spawn --wait"
        },
        description = {
            "From inside a task, add tasks to its job.",
            "Without --wait it prints their ids. A task that is retried gets the same children back, not new ones."
        },
        footer = {
            "./make-table | dandori spawn --wait -",
            "dandori spawn --wait --inputs {} --outputs {}.gz -- gzip -k {} ::: *.log",
            "dandori spawn --collect -- ./score {} ::: a b c | sort -n",
            "dandori spawn -- ./left; dandori spawn -- ./right; dandori spawn --wait"
        })
public final class SpawnCommand extends Subcommand {
    private static final int SHOWN_IN_FULL = 3;
    private static final int ERROR_LINES = 5;

    @Mixin
    TableOptions source = new TableOptions();

    @Option(
            names = "--wait",
            description = "Wait for them, lending this task's CPUs, and bring their outputs here. With no tasks given,"
                    + " wait for all that this task has added.")
    boolean await;

    @Option(names = "--collect", description = "Wait, then print their standard output in table order.")
    boolean collect;

    @Override
    protected boolean takePlain(List<String> arguments) {
        boolean waits = !arguments.isEmpty() && arguments.get(0).equals("--wait");
        List<String> rest = arguments.subList(waits ? 1 : 0, arguments.size());
        boolean plain = rest.isEmpty() ? waits : source.takePlain(rest);
        await = plain && waits;
        return plain;
    }

    @Override
    protected void extend(CommandSpec spec) {
        source.extend(spec);
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        try (Parent parent = new Parent(context.environment(), context::say)) {
            if (await && !collect && source.isEmpty()) {
                return report(context, parent, parent.await(List.of()));
            }
            List<String> ids = parent.spawn(source.read(context).loaded(), source.afterJobs(), source.afterAnyJobs());
            if (!await && !collect) {
                ids.forEach(context.out()::println);
                return Exit.DONE;
            }
            JobRequest.Awaited outcome = parent.await(ids);
            for (String id : collect ? ids : List.<String>of()) {
                parent.copyOutput(id, context.out());
            }
            return report(context, parent, outcome);
        }
    }

    private static int report(Context context, Parent parent, JobRequest.Awaited outcome)
            throws IOException, InterruptedException {
        if (outcome.unsuccessful() == 0) {
            return Exit.DONE;
        }
        int shown = 0;
        for (TaskStatus task : outcome.examples()) {
            String note = Phrases.note(task);
            boolean failed = task.state() == State.FAILED;
            context.say("Task " + parent.job() + "/" + task.id() + (failed ? " " : " was ")
                    + task.state().word() + (note.isEmpty() ? "" : ": " + note));
            if (failed && shown++ < SHOWN_IN_FULL) {
                parent.lastErrors(task, ERROR_LINES).forEach(line -> context.say("  | " + line));
            }
        }
        context.error(Words.count(outcome.unsuccessful(), "added task") + " did not succeed: "
                + Words.some(
                        outcome.examples().stream().map(TaskStatus::id).limit(5).toList(), 5)
                + (outcome.unsuccessful() > 5 ? ", ..." : ""));
        return Exit.FAILED;
    }
}
