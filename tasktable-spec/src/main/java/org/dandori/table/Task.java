package org.dandori.table;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.text.SortedFields;
import org.dandori.internal.text.SweptValues;
import org.jspecify.annotations.Nullable;

/**
 * One row of a task table. Make one with {@link #builder}: the constructor grows as the table gains fields.
 *
 * @param id unique in its table
 * @param run what it runs
 * @param after the exact ids of the tasks that must be done first
 * @param order smaller goes first; a preference, not a barrier
 * @param work relative computation; one unit is planned as a second at speed 1 until learned
 * @param secondsOn run time by node name, overriding {@code work}
 * @param kind tasks that behave alike share one; the reader fills in the program's name
 * @param cpus CPUs for each process
 * @param gpus GPUs for each process; 1 for a share of one
 * @param memory bytes for each process; 0 where unknown
 * @param memoryWeight relative memory, where the amount is unknown
 * @param exclusive whether it takes the whole node
 * @param requires what its node must be
 * @param env variables added to the job's
 * @param dir where it runs, absolute or relative to the job's folder; empty for that folder
 * @param shell runs the command's text and {@code setup}
 * @param setup runs first in the same shell; empty for nothing
 * @param timeout seconds, suspended time left out; 0 for none
 * @param retries further attempts after a failure of its own
 * @param migrate how it leaves a node
 * @param checkpointEvery seconds between saves that guard against a dead node; 0 for none
 * @param repeatable whether two copies may race
 * @param ranks processes started together
 * @param inputs files, folders and globs that it reads, relative to the job's folder
 * @param outputs files and folders that it writes, relative to the job's folder
 * @param strict whether it fails when any of its commands, or any stage of a pipeline, does
 * @param folder whether it runs in the job's own folder or a private one
 * @param found those of {@code inputs} that the table does not declare: Dandori adds them at submission, as the command
 *     names them, and the task may start without them
 * @param tty whether it runs on a terminal, which its user can attach to. It then never starts again elsewhere
 * @param ports those of its TCP ports that are forwarded to an attached user; any implies {@code tty}
 * @param values what the sweep or {@code each} that made it gave each name, in the order declared; they only label it
 * @param afterAny those of {@code after} that need only have ended, however they did. They are added to {@code after}
 *     if it lacks them
 * @param memoryMax bytes up to which {@code memory} is doubled when the task passes it; 0 for never
 * @param uses how many it takes of each of the domain's counted resources
 * @param gpuNeeds what it needs of each GPU; nothing where {@code gpus} is 0
 * @param image the container that it runs in: an OCI reference, or a file as for {@code inputs}; empty for none
 */
public record Task(
        String id,
        Command run,
        List<String> after,
        double order,
        double work,
        Map<String, Double> secondsOn,
        String kind,
        int cpus,
        int gpus,
        long memory,
        double memoryWeight,
        boolean exclusive,
        Requirements requires,
        Map<String, String> env,
        String dir,
        String shell,
        String setup,
        double timeout,
        int retries,
        Migrate migrate,
        double checkpointEvery,
        boolean repeatable,
        int ranks,
        List<String> inputs,
        List<String> outputs,
        boolean strict,
        FolderUse folder,
        List<String> found,
        boolean tty,
        List<Integer> ports,
        Map<String, String> values,
        List<String> afterAny,
        long memoryMax,
        Map<String, Integer> uses,
        GpuNeeds gpuNeeds,
        String image) {
    public static final String DEFAULT_SHELL = "/bin/sh";

    public Task {
        afterAny = List.copyOf(afterAny);
        after = afterAny.isEmpty()
                ? List.copyOf(after)
                : Stream.concat(without(after, afterAny), afterAny.stream()).toList();
        uses = SortedFields.copyOf(uses);
        secondsOn = SortedFields.copyOf(secondsOn);
        env = SortedFields.copyOf(env);
        inputs = List.copyOf(inputs);
        outputs = List.copyOf(outputs);
        found = List.copyOf(found);
        ports = List.copyOf(ports);
        tty |= !ports.isEmpty();
        // What was typed cannot be typed again on another node.
        migrate = tty ? Migrate.NEVER : migrate;
        values = SweptValues.copyOf(values);
        if (id.isEmpty()) {
            throw new IllegalArgumentException("a task's id cannot be empty");
        }
        if (!Double.isFinite(order)) {
            throw new IllegalArgumentException("order must be a finite number");
        }
        atLeast(0, work, "work");
        atLeast(1, cpus, "cpus");
        atLeast(0, gpus, "gpus");
        if (gpus == 0) {
            gpuNeeds = GpuNeeds.ANY;
        } else if (gpus > 1 && gpuNeeds.isShare()) {
            throw new IllegalArgumentException("a share is a part of one GPU, not of several");
        }
        atLeast(0, memoryWeight, "memoryWeight");
        atLeast(0, timeout, "timeout");
        atLeast(0, retries, "retries");
        atLeast(0, checkpointEvery, "checkpointEvery");
        atLeast(1, ranks, "ranks");
        atLeast(0, (double) memory, "memory");
        atLeast(0, (double) memoryMax, "memoryMax");
        for (int count : uses.values()) {
            atLeast(1, count, "uses");
        }
        for (double seconds : secondsOn.values()) {
            atLeast(0, seconds, "secondsOn");
        }
    }

    /** With the fields of the first release, for programs that were written against it. */
    public Task(
            String id,
            Command run,
            List<String> after,
            double order,
            double work,
            Map<String, Double> secondsOn,
            String kind,
            int cpus,
            int gpus,
            long memory,
            double memoryWeight,
            boolean exclusive,
            Requirements requires,
            Map<String, String> env,
            String dir,
            String shell,
            String setup,
            double timeout,
            int retries,
            Migrate migrate,
            double checkpointEvery,
            boolean repeatable,
            int ranks,
            List<String> inputs,
            List<String> outputs) {
        this(
                id,
                run,
                after,
                order,
                work,
                secondsOn,
                kind,
                cpus,
                gpus,
                memory,
                memoryWeight,
                exclusive,
                requires,
                env,
                dir,
                shell,
                setup,
                timeout,
                retries,
                migrate,
                checkpointEvery,
                repeatable,
                ranks,
                inputs,
                outputs,
                false,
                FolderUse.AUTO,
                List.of(),
                false,
                List.of(),
                Map.of(),
                List.of(),
                0,
                Map.of(),
                GpuNeeds.ANY,
                "");
    }

    public static Builder builder(String id, Command run) {
        return new Builder(id, run);
    }

    public Builder toBuilder() {
        return new Builder(id, run)
                .after(after)
                .order(order)
                .work(work)
                .secondsOn(secondsOn)
                .kind(kind)
                .cpus(cpus)
                .gpus(gpus)
                .memory(memory)
                .memoryWeight(memoryWeight)
                .exclusive(exclusive)
                .requires(requires)
                .env(env)
                .dir(dir)
                .shell(shell)
                .setup(setup)
                .timeout(timeout)
                .retries(retries)
                .migrate(migrate)
                .checkpointEvery(checkpointEvery)
                .repeatable(repeatable)
                .ranks(ranks)
                .inputs(inputs)
                .outputs(outputs)
                .strict(strict)
                .folder(folder)
                .found(found)
                .tty(tty)
                .ports(ports)
                .values(values)
                .afterAny(afterAny)
                .memoryMax(memoryMax)
                .uses(uses)
                .gpuNeeds(gpuNeeds)
                .image(image);
    }

    /** Those of {@code after} that must succeed. */
    public List<String> afterSuccess() {
        return afterAny.isEmpty() ? after : after.subList(0, after.size() - afterAny.size());
    }

    private static Stream<String> without(List<String> ids, List<String> unwanted) {
        Set<String> skipped = new HashSet<>(unwanted);
        return ids.stream().filter(id -> !skipped.contains(id));
    }

    private static void atLeast(int least, double value, String field) {
        if (!Double.isFinite(value) || value < least) {
            throw new IllegalArgumentException(field + " must be a number of at least " + least);
        }
    }

    /** Starts from the table's defaults. Each method sets the component of its name, in the units given there. */
    public static final class Builder {
        private String id;
        private Command run;
        private List<String> after = List.of();
        private double order;
        private double work = 1;
        private Map<String, Double> secondsOn = Map.of();
        private String kind = "";
        private int cpus = 1;
        private @Nullable Integer gpus;
        private GpuNeeds gpuNeeds = GpuNeeds.ANY;
        private long memory;
        private double memoryWeight;
        private boolean exclusive;
        private Requirements requires = Requirements.NONE;
        private Map<String, String> env = Map.of();
        private String dir = "";
        private String shell = DEFAULT_SHELL;
        private String setup = "";
        private double timeout;
        private int retries;
        private Migrate migrate = Migrate.RESTART;
        private double checkpointEvery;
        private boolean repeatable;
        private int ranks = 1;
        private List<String> inputs = List.of();
        private List<String> outputs = List.of();
        private boolean strict;
        private FolderUse folder = FolderUse.AUTO;
        private List<String> found = List.of();
        private boolean tty;
        private List<Integer> ports = List.of();
        private Map<String, String> values = Map.of();
        private List<String> afterAny = List.of();
        private long memoryMax;
        private Map<String, Integer> uses = Map.of();
        private String image = "";

        private Builder(String id, Command run) {
            this.id = id;
            this.run = run;
        }

        public Builder id(String value) {
            id = value;
            return this;
        }

        public Builder run(Command value) {
            run = value;
            return this;
        }

        public Builder after(List<String> value) {
            after = value;
            return this;
        }

        public Builder order(double value) {
            order = value;
            return this;
        }

        public Builder work(double value) {
            work = value;
            return this;
        }

        public Builder secondsOn(Map<String, Double> value) {
            secondsOn = value;
            return this;
        }

        public Builder kind(String value) {
            kind = value;
            return this;
        }

        public Builder cpus(int value) {
            cpus = value;
            return this;
        }

        public Builder gpus(int value) {
            gpus = value;
            return this;
        }

        /** A task that needs anything of a GPU gets one, unless {@link #gpus} is set. */
        public Builder gpuNeeds(GpuNeeds value) {
            gpuNeeds = value;
            return this;
        }

        public Builder gpuShare(double value) {
            return gpuNeeds(new GpuNeeds(value, gpuNeeds.memory(), gpuNeeds.models()));
        }

        public Builder gpuMemory(long value) {
            return gpuNeeds(new GpuNeeds(gpuNeeds.share(), value, gpuNeeds.models()));
        }

        public Builder gpuModels(List<String> value) {
            return gpuNeeds(new GpuNeeds(gpuNeeds.share(), gpuNeeds.memory(), value));
        }

        public Builder memory(long value) {
            memory = value;
            return this;
        }

        public Builder memoryWeight(double value) {
            memoryWeight = value;
            return this;
        }

        public Builder exclusive(boolean value) {
            exclusive = value;
            return this;
        }

        public Builder requires(Requirements value) {
            requires = value;
            return this;
        }

        public Builder env(Map<String, String> value) {
            env = value;
            return this;
        }

        public Builder dir(String value) {
            dir = value;
            return this;
        }

        public Builder shell(String value) {
            shell = value;
            return this;
        }

        public Builder setup(String value) {
            setup = value;
            return this;
        }

        public Builder timeout(double value) {
            timeout = value;
            return this;
        }

        public Builder retries(int value) {
            retries = value;
            return this;
        }

        public Builder migrate(Migrate value) {
            migrate = value;
            return this;
        }

        public Builder checkpointEvery(double value) {
            checkpointEvery = value;
            return this;
        }

        public Builder repeatable(boolean value) {
            repeatable = value;
            return this;
        }

        public Builder ranks(int value) {
            ranks = value;
            return this;
        }

        public Builder inputs(List<String> value) {
            inputs = value;
            return this;
        }

        public Builder outputs(List<String> value) {
            outputs = value;
            return this;
        }

        public Builder strict(boolean value) {
            strict = value;
            return this;
        }

        public Builder folder(FolderUse value) {
            folder = value;
            return this;
        }

        public Builder found(List<String> value) {
            found = value;
            return this;
        }

        public Builder tty(boolean value) {
            tty = value;
            return this;
        }

        public Builder ports(List<Integer> value) {
            ports = value;
            return this;
        }

        public Builder values(Map<String, String> value) {
            values = value;
            return this;
        }

        public Builder afterAny(List<String> value) {
            afterAny = value;
            return this;
        }

        public Builder memoryMax(long value) {
            memoryMax = value;
            return this;
        }

        public Builder uses(Map<String, Integer> value) {
            uses = value;
            return this;
        }

        public Builder image(String value) {
            image = value;
            return this;
        }

        public Task build() {
            return new Task(
                    id,
                    run,
                    after,
                    order,
                    work,
                    secondsOn,
                    kind,
                    cpus,
                    gpus != null ? gpus : gpuNeeds.equals(GpuNeeds.ANY) ? 0 : 1,
                    memory,
                    memoryWeight,
                    exclusive,
                    requires,
                    env,
                    dir,
                    shell,
                    setup,
                    timeout,
                    retries,
                    migrate,
                    checkpointEvery,
                    repeatable,
                    ranks,
                    inputs,
                    outputs,
                    strict,
                    folder,
                    found,
                    tty,
                    ports,
                    values,
                    afterAny,
                    memoryMax,
                    uses,
                    gpuNeeds,
                    image);
        }
    }
}
