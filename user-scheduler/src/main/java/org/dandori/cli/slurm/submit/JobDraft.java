package org.dandori.cli.slurm.submit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.dandori.cli.Context;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.JobOptionTables;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmTimes;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.job.JobSpec;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.protocol.slurm.SlurmNode;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.slurm.Conditions;
import org.dandori.internal.slurm.Dependency;
import org.dandori.internal.slurm.HostLists;
import org.dandori.internal.slurm.Indexes;
import org.dandori.internal.slurm.SlurmJob;
import org.dandori.internal.text.InputException;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** A job that has been checked against the domain, and is ready to submit. */
public final class JobDraft {
    /** {@code srun} is a JVM, and counts against the job's memory. Slurm's own is small enough not to matter. */
    private static final long ROOM_FOR_A_STEP = 64 * SlurmValues.MEGABYTE;

    private final Context context;
    private final Options options;
    private final Work work;
    private final SlurmRequest.Cluster cluster;
    private final GpuWish gpus;
    private final NodeChoice choice;
    private final Shape shape;
    private final SlurmJob job;
    private final int throttle;
    private final double limit;

    /**
     * What the job is to do.
     *
     * @param name unless an option gives another
     * @param script null for an allocation
     * @param shown what {@code dandori status} shows for it
     * @param interactive someone waits for it, so that it cannot be run again
     */
    public record Work(
            String name, SlurmJob.@Nullable Script script, Command shown, boolean interactive, boolean terminal) {}

    public JobDraft(Context context, Controller controller, Options options, Work work)
            throws IOException, InterruptedException {
        this.context = context;
        this.options = options;
        this.work = work;
        JobOptionTables.requireSupported(options);
        gpus = GpuWish.of(options);
        limit = SlurmValues.timeLimit(options.text("time", "0"));
        String[] array = options.text("array").split("%", 2);
        throttle = array.length > 1 ? throttle(array[1]) : 0;
        String indexes = options.has("array") ? indexes(array[0]) : "";
        SlurmJob.Warning warning = options.has("signal") ? SlurmValues.warning(options.text("signal")) : null;
        double delay = delay(options);
        List<Dependency> dependencies = SlurmValues.dependencies(options.text("dependency"));
        cluster = controller.call(new SlurmRequest.DescribeCluster(dependencies));
        choice = NodeChoice.of(options, cluster.nodes(), gpus);
        shape = Shape.of(options, gpus, choice.nodes());
        Conditions conditions = new Conditions(
                options.has("hold"),
                delay > 0 ? cluster.now() + delay : 0,
                dependencies,
                options.text("dependency").contains("?"),
                false,
                work.interactive || options.text("kill-on-invalid-dep").equalsIgnoreCase("yes"));
        job = new SlurmJob(work.script, indexes, shape.layout(), warning, conditions, labels());
    }

    private static int throttle(String text) {
        if (!text.matches("\\d{1,9}")) {
            throw new SlurmFailure("Invalid job array specification: %" + text + " is not a limit");
        }
        return Integer.parseInt(text);
    }

    private static String indexes(String text) {
        try {
            return Indexes.format(Indexes.parse(text.replaceFirst("^\\[(.*)]$", "$1")));
        } catch (InputException bad) {
            throw new SlurmFailure("Invalid job array specification: " + bad.getMessage());
        }
    }

    /** A delay and not a time, as the manager's clock may differ. */
    private static double delay(Options options) {
        double now = SlurmTimes.now();
        return !options.has("begin")
                ? 0
                : SlurmTimes.parse(options.text("begin"), now, false).orElseThrow(() -> SlurmFailure.invalid("begin"))
                        - now;
    }

    private SlurmJob.Labels labels() {
        String memory = options.lastOf("mem", "mem-per-cpu", "mem-per-gpu");
        return new SlurmJob.Labels(
                options.text("partition").isEmpty() ? SlurmJob.WHOLE_PARTITION : options.text("partition"),
                options.text("account", cluster.user()),
                options.text("qos", "normal"),
                options.text("comment"),
                options.text("constraint"),
                gpus.text(),
                memory.isEmpty() ? "0" : SlurmValues.memoryText(SlurmValues.memory(memory, options.text(memory))),
                shape.memory(),
                options.text("nodelist"),
                options.text("exclude"),
                options.text("licenses"));
    }

    /** The options that were passed over, in a clause that begins "ignores"; empty if there are none. */
    public String ignored() {
        List<String> ignored = new ArrayList<>(JobOptionTables.ofAnotherSite(options));
        if (choice.foreignPartition()) {
            ignored.add(0, "--partition=" + options.text("partition"));
        }
        return ignored.isEmpty()
                ? ""
                : "ignores " + String.join(" ", ignored) + ", which " + (ignored.size() == 1 ? "has" : "have")
                        + " no meaning in this domain";
    }

    /** What {@code --test-only} says. */
    public String forecast() {
        List<String> nodes = choice.nodes().stream()
                .filter(shape::fits)
                .limit(shape.nodes())
                .map(SlurmNode::name)
                .toList();
        return "Job 0 to start at "
                + SlurmTimes.moment(Math.max(cluster.now(), job.conditions().begin()), "")
                + " using " + shape.nodes() * shape.cpus() + " processors on nodes " + HostLists.compress(nodes)
                + " in partition " + job.labels().partition();
    }

    /** Where it runs, which an earlier job may have yet to make. */
    public Path folder() {
        return context.resolve(options.text("chdir")).normalize();
    }

    private String name() {
        return options.text("job-name").isEmpty() ? work.name : options.text("job-name");
    }

    /** The variables that describe it, as far as they are known before it runs. */
    public Map<String, String> variables() {
        Map<String, String> variables = JobEnvironment.describing(options, shape, job);
        variables.put("SLURM_JOB_NAME", name());
        variables.put("SLURM_SUBMIT_DIR", context.folder().toString());
        variables.put("SLURM_SUBMIT_HOST", Home.hostName());
        return variables;
    }

    public Submission.Submitted submit(Controller controller) throws IOException, InterruptedException {
        boolean exists = Files.isDirectory(folder());
        Path folder = exists ? folder() : context.folder();
        Map<String, String> environment = JobEnvironment.inherited(context.environment(), options.text("export"));
        environment.putAll(variables());
        JobSpec spec = new JobSpec(
                        name(),
                        folder.toString(),
                        cluster.alone() ? FolderMark.local(folder) : FolderMark.recent(folder),
                        environment,
                        SlurmJob.POLICY,
                        controller.isInJob() ? cluster.scheduler() : controller.wakeScheduler(),
                        throttle,
                        List.of(),
                        false,
                        Map.of(),
                        Home.hostName())
                .withSlurm(job);
        Task element = element().dir(exists ? "" : folder().toString()).build();
        ThreadLocalRandom random = ThreadLocalRandom.current();
        String key = new UUID(random.nextLong(), random.nextLong()) + "-"
                + ProcessHandle.current().pid();
        return controller.call(
                new SlurmRequest.SubmitSlurmJob(key, spec, FolderChoice.kept(element, "is part of a Slurm job")));
    }

    private Task.Builder element() {
        boolean once =
                work.interactive || options.lastOf("requeue", "no-requeue").equals("no-requeue");
        return Task.builder(SlurmJob.SOLE_ELEMENT, work.shown)
                .kind(kind())
                .ranks(shape.nodes())
                .cpus(shape.cpus())
                .memory(memory())
                .gpus(shape.gpus())
                .exclusive(shape.exclusive())
                .requires(choice.requires())
                .uses(licences())
                .gpuModels(
                        gpus.kind().isEmpty()
                                ? List.of()
                                : choice.nodes().stream()
                                        .flatMap(node -> node.gpuModels().stream())
                                        .filter(gpus::matches)
                                        .distinct()
                                        .toList())
                .tty(work.terminal)
                .timeout(limit)
                .migrate(once ? Migrate.NEVER : Migrate.RESTART);
    }

    private long memory() {
        SlurmJob.Script script = work.script;
        boolean hasSteps = script == null || shape.nodes() > 1 || script.text().contains("srun");
        // A script may start a step for each of its tasks at once.
        long room = ROOM_FOR_A_STEP * (1 + Math.max(1, shape.layout().tasks()));
        long more = shape.memory() + room;
        boolean fits = choice.nodes().stream().allMatch(node -> node.memory() >= more);
        return hasSteps && fits && shape.memory() > 0 && shape.memory() < 4 * room ? more : shape.memory();
    }

    /**
     * Jobs that run alike, for learning their times. Workflow tools add a tag or a number to the name of a rule, or give
     * the rule as the comment.
     */
    private String kind() {
        String name = name().matches("[-0-9a-f]{36}") && options.has("comment") ? options.text("comment") : name();
        return name.replaceFirst("_?\\(.*|_wildcards_.*", "").replaceAll("\\d+", "#");
    }

    private Map<String, Integer> licences() {
        Map<String, Integer> counts = new TreeMap<>();
        for (String licence : SlurmValues.items(options.text("licenses"))) {
            String[] parts = licence.split("[:*]", 2);
            counts.merge(parts[0], parts.length == 1 ? 1 : SlurmValues.count("licenses", parts[1]), Integer::sum);
        }
        return counts;
    }
}
