package benchmarks.campus;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.wire.Client;

/** Prints each figure beside its bar. */
public final class Main {
    private static final int USERS = 50;
    private static final double TASK_SECONDS = 3.5;

    private static final int CROWD_USERS = 10;
    private static final double CROWD_TASK_SECONDS = 90;

    private final String dandori;
    private final Path work;
    private final int nodes = Integer.parseInt(setting("NODES", "1248"));
    private final int crowd = Integer.parseInt(setting("CROWD", "10000"));
    private final int seconds = Integer.parseInt(setting("HOLD", "60"));
    private final int tasks = Integer.parseInt(setting("TASKS", "1000000"));
    private final String policy = setting("POLICY", "auto").replace("none", "");

    private double tenthUse;

    private Main(String dandori, Path work) {
        this.dandori = dandori;
        this.work = work;
    }

    private static String setting(String name, String usual) {
        return System.getenv().getOrDefault(name, usual);
    }

    /** The arguments are the dandori command, a folder to work in, and the parts to run. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Main main = new Main(arguments[0], Path.of(arguments[1]));
        WaitingThreads.makeRoom();
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        for (String part : List.of(arguments).subList(2, arguments.length)) {
            switch (part) {
                case "tenth" -> main.tenthUse = main.load(main.nodes / 10, false);
                case "load" -> main.load();
                case "crowd" -> main.crowd();
                case "cut" -> main.cut();
                case "million" -> main.million();
                case "dashboard" -> {
                    try (Campus campus = new Campus(main.dandori, main.work.resolve(part))) {
                        Pages.measure(campus, main.nodes, Integer.parseInt(setting("LINGER", "0")));
                    }
                }
                default ->
                    throw new IllegalArgumentException(
                            part + " is none of tenth, load, crowd, cut, million and dashboard");
            }
        }
    }

    private static void row(String what, double figure, String unit, String bar) {
        System.out.printf(Locale.ROOT, "  %-58s %9.1f %-6s %s%n", what, figure, unit, bar);
    }

    private static double since(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }

    private void load() throws IOException, InterruptedException {
        double use = load(nodes, true);
        if (tenthUse > 0) {
            row("manager's CPU with ten times the nodes and their work", use / tenthUse, "times", "bar: 12");
        }
    }

    /** Gives the manager's use of a CPU. */
    private double load(int count, boolean restart) throws IOException, InterruptedException {
        System.out.println(count + " nodes of " + LightAgent.CPUS + " CPUs, " + USERS + " users, policy "
                + (policy.isEmpty() ? "none" : policy));
        try (Campus campus = new Campus(dandori, work.resolve("load" + count))) {
            campus.addNodes(count);
            int warmUp = seconds / 2;
            int each = (int) (1.3 * count * LightAgent.CPUS * (seconds + warmUp + 30) / TASK_SECONDS / USERS);
            String job = "";
            for (int i = 0; i < USERS; i++) {
                campus.addUser();
            }
            for (Campus.User user : campus.users) {
                if (!policy.isEmpty()) {
                    campus.startScheduler(user);
                }
                job = campus.submit(user, each, TASK_SECONDS, policy);
            }
            campus.owners = true;
            Prober.Apart apart = new Prober.Apart(campus.users.get(USERS - 1), job);
            TimeUnit.SECONDS.sleep(warmUp);
            apart.begin();
            Prober prober = new Prober(campus.users.get(USERS - 1), job);
            long began = System.nanoTime();
            long starts = campus.tally.starts.get();
            double cpu = campus.managerCpuSeconds();
            TimeUnit.SECONDS.sleep(seconds);
            double use = (campus.managerCpuSeconds() - cpu) / since(began);
            row(
                    "starts a second, held for " + seconds + " s",
                    (campus.tally.starts.get() - starts) / since(began),
                    "",
                    restart ? "bar: 1000" : "");
            row("manager's CPU", 100 * use, "%", "");
            row("manager's peak memory", peakMegabytes(campus.manager().pid()), "MB", "");
            double[] millis = apart.percentiles();
            row("requests, median", millis[0], "ms", "");
            row("requests, 99th percentile", millis[1], "ms", "bar: 200");
            row("the same, asked from the schedulers' and agents' process", prober.percentile(0.99), "ms", "");
            if (restart) {
                restart(campus, "bar: 20");
            }
            return use;
        }
    }

    private void crowd() throws IOException, InterruptedException {
        System.out.println(crowd + " nodes of " + LightAgent.CPUS + " CPUs, " + CROWD_USERS + " users, policy none");
        try (Campus campus = new Campus(dandori, work.resolve("crowd"))) {
            long began = System.nanoTime();
            campus.addNodes(crowd);
            row("every node joined after", since(began), "s", "");
            int cpus = crowd * LightAgent.CPUS;
            String job = "";
            for (int i = 0; i < CROWD_USERS; i++) {
                job = campus.submit(campus.addUser(), 3 * cpus / CROWD_USERS, CROWD_TASK_SECONDS, "");
            }
            Campus.await("a full campus", () -> campus.tally.starts.get() >= cpus);
            campus.owners = true;
            Prober.Apart prober = new Prober.Apart(campus.users.get(CROWD_USERS - 1), job);
            prober.begin();
            began = System.nanoTime();
            double cpu = campus.managerCpuSeconds();
            TimeUnit.SECONDS.sleep(seconds);
            row("manager's CPU", 100 * (campus.managerCpuSeconds() - cpu) / since(began), "%", "");
            row("manager's threads", status(campus.manager().pid(), "Threads:"), "", "");
            row("manager's peak memory", peakMegabytes(campus.manager().pid()), "MB", "bar: 2048");
            row("requests, 99th percentile", prober.percentiles()[1], "ms", "");
            restart(campus, "bar: 120, the lease");
            row("the new manager's peak memory", peakMegabytes(campus.manager().pid()), "MB", "bar: 2048");
            row("runs that it gave up as lost", campus.tally.givenUp.doubleValue(), "", "");
        }
    }

    private static void restart(Campus campus, String bar) throws IOException, InterruptedException {
        long dials = campus.tally.dials.get();
        long began = System.nanoTime();
        campus.killAndRestartManager();
        double[] threads = {0};
        Campus.await("every node", () -> {
            threads[0] = Math.max(threads[0], status(campus.manager().pid(), "Threads:"));
            return campus.hasAllNodes();
        });
        row("every node back after kill -9 and a restart", since(began), "s", bar);
        row("the new manager's CPU time until then", campus.managerCpuSeconds(), "s", "");
        row("its most threads meanwhile", threads[0], "", "");
        row("tries to connect, per node", (campus.tally.dials.get() - dials) / (double) campus.agents.size(), "", "");
    }

    private void cut() throws IOException, InterruptedException {
        int outage = seconds / 2;
        System.out.println("half of " + nodes + " nodes cut off for " + outage + " s");
        try (Campus campus = new Campus(dandori, work.resolve("cut"))) {
            campus.addNodes(nodes);
            int count = 2 * nodes * LightAgent.CPUS;
            Campus.User user = campus.addUser();
            if (!policy.isEmpty()) {
                campus.startScheduler(user);
            }
            String job = campus.submit(user, count, outage / 3.0, policy);
            Campus.await("a full campus", () -> campus.tally.starts.get() >= count * 0.4);
            List<LightAgent> half = campus.agents.subList(0, nodes / 2);
            half.forEach(agent -> agent.setCutOff(true));
            TimeUnit.SECONDS.sleep(outage);
            half.forEach(agent -> agent.setCutOff(false));
            try (Client client = Client.connect(user.credential())) {
                JobRequest.Watch watch = new JobRequest.Watch(job, "", List.of(), 60);
                while (client.call(watch).summary().ended() == 0) {
                    TimeUnit.SECONDS.sleep(1);
                }
                row(
                        "tasks done, of " + count,
                        client.call(watch).summary().counts().done(),
                        "",
                        "");
            }
            row("tasks run again", campus.tally.reruns.getOrDefault(job, 0), "", "bar: 0");
        }
    }

    private void million() throws IOException, InterruptedException {
        double one = submit(1);
        double tenth = submit(tasks / 10);
        row("ten times the tasks, start-up aside", (submit(tasks) - one) / (tenth - one), "times", "bar: 12");
    }

    /** Times the real command, with a real scheduler process behind it. */
    private double submit(int count) throws IOException, InterruptedException {
        try (Campus campus = new Campus(dandori, work.resolve("submit" + count))) {
            campus.addNodes(10);
            Campus.User other = campus.addUser();
            Campus.User user = campus.addUser();
            Files.writeString(
                    campus.folder.resolve("table.yaml"),
                    "tasks: [{run: '" + setting("RUN", "simulated {i}") + "', work: 600, each: {i: {range: 1-" + count
                            + "}}}]");
            Prober prober = new Prober(other, campus.submit(other, 1, 600, ""));
            long began = System.nanoTime();
            Process command =
                    campus.command(user.home(), "submit", "table.yaml").start();
            try {
                double commandMemory = 0;
                while (!command.waitFor(20, TimeUnit.MILLISECONDS)) {
                    commandMemory = Math.max(commandMemory, peakMegabytes(command.pid()));
                }
                double taken = since(began);
                if (command.exitValue() != 0) {
                    throw new IOException("the submission failed: " + Files.readString(campus.folder.resolve("log")));
                }

                if (count == tasks) {
                    Campus.await("the first start", () -> campus.tally.starts.get() > 1);
                    double firstStart = since(began);
                    TimeUnit.SECONDS.sleep(seconds / 4);
                    System.out.println(count + " tasks from a table");
                    double manager = peakMegabytes(campus.manager().pid());
                    double scheduler =
                            peakMegabytes(ProcessLock.holder(user.home().lockFile("scheduler"))
                                    .orElseThrow());
                    row("submitted in", taken, "s", "");
                    row("first task started after", firstStart, "s", "bar: 5");
                    row("the command's peak memory", commandMemory, "MB", "");
                    row("the manager's, once the job runs", manager, "MB", "");
                    row("the scheduler's", scheduler, "MB", "");
                    row("together", commandMemory + manager + scheduler, "MB", "bar: 700");
                    row("another user's slowest status", prober.percentile(1), "ms", "bar: 1000");
                }
                return taken;
            } finally {
                campus.command(user.home(), "stop", "--force").start().waitFor();
            }
        }
    }

    private static double peakMegabytes(long pid) {
        return status(pid, "VmHWM:") / 1024;
    }

    private static double status(long pid, String field) {
        try {
            return Files.readAllLines(Path.of("/proc", Long.toString(pid), "status")).stream()
                    .filter(line -> line.startsWith(field))
                    .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException ended) {
            return 0;
        }
    }
}
