package org.dandori.cli.job;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.JsonOutput;
import org.dandori.cli.ReportingCommand;
import org.dandori.cli.TextTable;
import org.dandori.cli.Values;
import org.dandori.cli.output.Words;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Numbers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "List your jobs that have not ended, or all of them.",
        footer = {"dandori jobs", "dandori jobs --all --json"})
public final class JobsCommand extends ReportingCommand {
    @Option(
            names = {"-a", "--all"},
            description = "Include jobs that have ended.")
    boolean all;

    @Option(names = "--everyone", description = "Every user's jobs (admins only).")
    boolean everyone;

    @Option(
            names = {"-n", "--last"},
            paramLabel = "N",
            description = "Only the latest N.")
    @Nullable
    String last;

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        int limit = last == null ? 0 : Values.parse("--last", last, typed -> Numbers.parseWhole(typed, 1));
        DomainRequest.Jobs reply = context.call(new DomainRequest.ListJobs(everyone, all, limit));
        List<JobSummary> jobs = new ArrayList<>(reply.jobs());
        Collections.reverse(jobs);
        if (json) {
            printJson(context, jobs);
        } else if (jobs.isEmpty()) {
            context.say(
                    all
                            ? "No jobs yet."
                            : "No job is waiting or running. 'dandori jobs --all' lists those that have ended.");
        } else {
            printTable(context, jobs, reply.now());
        }
        return Exit.DONE;
    }

    private void printTable(Context context, List<JobSummary> jobs, double now) {
        TextTable table = new TextTable(
                "JOB",
                "USER?",
                "STATE",
                ">DONE",
                ">RUNNING?",
                ">FAILED?",
                ">TIME",
                ">LEFT?",
                ">SUBMITTED",
                "NAME",
                "FOLDER",
                "COMMAND?");
        for (JobSummary job : jobs) {
            JobSummary.Counts counts = job.counts();
            table.row(
                    job.id(),
                    everyone ? job.user() : "",
                    job.state().word(),
                    counts.done() + "/" + counts.total(),
                    counts.running() == 0 ? "" : counts.running(),
                    counts.failed() == 0 ? "" : counts.failed(),
                    Durations.format(Phrases.age(job, now)),
                    Phrases.timeLeft(job, now).isEmpty() ? "" : Words.elapsed(job.predictedFinish() - now + 0.5),
                    Words.ago(now - job.submitted()),
                    job.name(),
                    shortened(job.folder(), context.environment().getOrDefault("HOME", "")),
                    job.command());
        }
        table.print(context);
    }

    private static String shortened(String folder, String home) {
        return home.length() > 1 && FilePaths.isUnder(home, folder) ? "~" + folder.substring(home.length()) : folder;
    }

    private static void printJson(Context context, List<JobSummary> jobs) throws IOException {
        try (JsonGenerator json = JsonOutput.open(context)) {
            json.writeStartArray();
            for (JobSummary job : jobs) {
                json.writeStartObject();
                JobJson.writeSummary(json, job);
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeRaw('\n');
        }
    }
}
