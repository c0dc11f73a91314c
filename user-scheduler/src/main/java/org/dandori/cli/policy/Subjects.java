package org.dandori.cli.policy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.dandori.cli.Context;
import org.dandori.cli.ParameterOptions;
import org.dandori.cli.Session;
import org.dandori.cli.Values;
import org.dandori.cli.job.JobNames;
import org.dandori.cli.job.JobRef;
import org.dandori.internal.format.TableReader;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.TaskStatus;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;
import org.dandori.planning.DescribedDomain;
import org.dandori.planning.DomainFile;
import org.dandori.simulator.Replay;
import org.dandori.simulator.Scenario;
import org.dandori.simulator.ScenarioFile;
import org.jspecify.annotations.Nullable;

/** Makes a scenario of whatever {@code simulate} was given. */
final class Subjects {
    private Subjects() {}

    static Scenario read(
            Context context,
            String typed,
            @Nullable Path domainFile,
            @Nullable Double workError,
            ParameterOptions parameters)
            throws IOException, InterruptedException {
        DescribedDomain given = domainFile == null ? null : DomainFile.read(context.resolve(domainFile));
        Path file = context.resolve(typed);
        double error = workError == null ? 1 : workError;

        String job = Files.isRegularFile(file) ? "" : jobOf(context, typed);
        if (!job.isEmpty()) {
            parameters.refuse("a job that has run");
            Replay replay = replay(context, job);
            return Scenario.of(
                    given != null ? given : replay.domain().withResources(liveResources(context)),
                    Scenario.Workload.once(replay.table(), replay.maxRunning(), error));
        }
        TableReader tables = parameters.reader(context);
        if (ScenarioFile.isOne(file)) {
            if (workError != null) {
                throw new InputException("a scenario says 'workError' for each of its jobs; leave --work-error out");
            }
            return ScenarioFile.read(file, tables, given);
        }
        Scenario.Workload workload = Scenario.Workload.once(ScenarioFile.table(file, tables), 0, error);
        return Scenario.of(given != null ? given : liveDomain(context), workload);
    }

    /** Empty if the text names no job. A mistyped file's name starts no domain. */
    private static String jobOf(Context context, String typed) throws IOException, InterruptedException {
        String id = typed;
        if (typed.matches("[^./]*[^./0-9][^./]*") && context.home().domain().isPresent()) {
            try (Session session = context.connect()) {
                id = JobNames.idOf(session, typed, JobNames.Use.LOOK);
            }
        }
        return id.matches("[0-9]+") ? id : "";
    }

    private static DescribedDomain liveDomain(Context context) throws IOException, InterruptedException {
        List<NodeStatus> up = context.call(new DomainRequest.ListNodes()).nodes().stream()
                .filter(NodeStatus::up)
                .toList();
        if (up.isEmpty()) {
            throw new InputException("no node of your domain is up; describe some with --domain FILE");
        }
        return Replay.domain(up).withResources(liveResources(context));
    }

    static Map<String, Integer> liveResources(Context context) throws IOException, InterruptedException {
        return context.call(new DomainRequest.GetOverview()).resources().stream()
                .collect(Collectors.toMap(DomainRequest.Resource::name, DomainRequest.Resource::count));
    }

    private static Replay replay(Context context, String job) throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            List<TaskStatus> statuses = new ArrayList<>();
            JobSummary summary = new JobRef(job, "")
                    .forEachPage(session, List.of(), page -> statuses.addAll(page.tasks()))
                    .summary();
            JobRequest.TablePage page = new JobRef(job, "").table(session);
            Replay replay = Replay.of(
                    summary,
                    page.spec(),
                    page.tasks(),
                    statuses,
                    session.call(new DomainRequest.ListNodes()).nodes());
            context.say("Job " + job + " took " + Durations.format(replay.seconds()) + " from its first start, under "
                    + replay.policy() + ".");
            if (replay.unmeasured() > 0) {
                context.warn(replay.unmeasured() + " of its tasks failed, were skipped or were reused;"
                        + " they count for as long as they ran");
            }
            return replay;
        }
    }

    /** @param wishes each {@code NODE=COUNT} */
    static Scenario enlarged(Scenario scenario, List<String> wishes) {
        DescribedDomain domain = scenario.domain();
        for (String wish : wishes) {
            int equals = wish.lastIndexOf('=');
            if (equals <= 0) {
                throw new InputException("--more: write " + Printable.quote(wish) + " as NODE=COUNT, such as fast1=2");
            }
            int count = Values.parse("--more", wish.substring(equals + 1), typed -> Numbers.parseWhole(typed, 1));
            domain = Replay.enlarged(domain, wish.substring(0, equals), count);
        }
        return scenario.withDomain(domain);
    }
}
