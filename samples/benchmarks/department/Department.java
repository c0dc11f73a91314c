package benchmarks.department;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.TeamProfile;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.protocol.node.OwnerRules;
import org.dandori.policy.Estimates;
import org.dandori.policy.Node;
import org.dandori.policy.Resources;
import org.dandori.simulator.RunConditions;
import org.dandori.simulator.RunConditions.Incident;
import org.dandori.simulator.Sharing;
import org.dandori.table.Command;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.dandori.table.TaskTable;

/** 30 users in 4 teams, their 60 nodes, and all that they submit. The seed settles everything. */
final class Department {
    static final double HOUR = 3600;
    static final double DAY = 24 * HOUR;

    /** The team with the smallest share is the largest, and so asks for most. */
    static final List<TeamProfile> TEAMS = List.of(
            new TeamProfile("optics", 4, Quota.NONE),
            new TeamProfile("genomics", 3, Quota.NONE),
            new TeamProfile("climate", 2, Quota.NONE),
            new TeamProfile("theory", 1, Quota.NONE));

    private static final List<Integer> MEMBERS = List.of(7, 7, 6, 10);
    private static final int SERVERS = 20;
    private static final int DESKTOPS = 40;
    private static final long GIGABYTE = 1L << 30;

    /** What is submitted, as a part of what all nodes could do if nobody sat at them and none failed. */
    private static final double LOAD = 0.85;

    final double seconds;
    final List<UserProfile> users = new ArrayList<>();
    final List<RunConditions.Machine> machines = new ArrayList<>();
    final Map<String, String> owners = new HashMap<>();
    final List<RunConditions.Job> jobs = new ArrayList<>();
    private final SplittableRandom random;

    /** Run times are as the tables state them, and files take no time. */
    private static final class Stated implements Estimates {
        @Override
        public double seconds(Task task, Node node) {
            return Estimates.stated(task, node);
        }

        @Override
        public double bandwidth(String from, String to) {
            return Double.POSITIVE_INFINITY;
        }
    }

    Department(int days, long seed) {
        seconds = days * DAY;
        random = new SplittableRandom(seed);
        for (int team = 0; team < TEAMS.size(); team++) {
            String name = TEAMS.get(team).name();
            IntStream.rangeClosed(1, MEMBERS.get(team))
                    .forEach(member ->
                            users.add(UserProfile.plain(name + member, false).withTeam(name)));
        }
        // Each team owns two servers, and two users in three their desktop.
        for (int index = 0; index < SERVERS; index++) {
            addNode(
                    "server" + index,
                    16,
                    index < 2 * TEAMS.size() ? TEAMS.get(index / 2).name() : "",
                    List.of());
        }
        for (int index = 0; index < DESKTOPS; index++) {
            boolean used = index < users.size();
            addNode(
                    "desk" + index,
                    8,
                    used && index % 3 != 0 ? users.get(index).name() : "",
                    used ? visits() : List.of());
        }
        double power = machines.stream()
                .mapToDouble(machine ->
                        machine.node().speed() * machine.node().capacity().cpus())
                .sum();
        for (double work = 0; work < LOAD * power * seconds; ) {
            work += addJob();
        }
    }

    /** @param fairAfter 0 for never */
    RunConditions asItIs(double fairAfter) {
        return conditions(machines).withSharing(new Sharing(TEAMS, owners, fairAfter));
    }

    /** With no owners, nobody at the desktops and no failures, so that only fairness can interrupt a task. */
    RunConditions undisturbed(double fairAfter) {
        return conditions(machines.stream()
                        .map(machine -> RunConditions.Machine.steady(machine.node()))
                        .toList())
                .withSharing(new Sharing(TEAMS, Map.of(), fairAfter));
    }

    private RunConditions conditions(List<RunConditions.Machine> nodes) {
        return new RunConditions(nodes, new Stated(), users, jobs, OwnerRules.DEFAULTS, 120);
    }

    private void addNode(String name, int cpus, String owner, List<Incident> visits) {
        Resources all = new Resources(cpus, 4L * cpus * GIGABYTE, 0);
        Node node = new Node(name, 0.8 + 0.1 * random.nextInt(6), all, all, 0, true, "", "", "", List.of());
        List<Incident> failures = new ArrayList<>();
        for (double at = 60 * DAY * random.nextExponential();
                at < seconds;
                at += 4 * HOUR + 60 * DAY * random.nextExponential()) {
            failures.add(new Incident(Incident.Kind.FAIL, at, 4 * HOUR, 1));
        }
        machines.add(new RunConditions.Machine(node, 1, 0, List.of(visits, failures)));
        if (!owner.isEmpty()) {
            owners.put(name, owner);
        }
    }

    /** On half of the weekdays, someone sits at the machine for some hours. */
    private List<Incident> visits() {
        return IntStream.range(0, (int) (seconds / DAY))
                .filter(day -> day % 7 < 5 && random.nextBoolean())
                .mapToObj(day -> new Incident(
                        Incident.Kind.OWNER,
                        day * DAY + random.nextDouble(8, 12) * HOUR,
                        random.nextDouble(1, 6) * HOUR,
                        1))
                .toList();
    }

    /** Returns its CPU-seconds at speed 1. */
    private double addJob() {
        int sort = random.nextInt(20);
        List<Task> tasks;
        if (sort < 8) {
            tasks = tasks(random.nextInt(1, 5), 1, 0, random.nextDouble(0.1, 0.5));
        } else if (sort < 13) {
            tasks = tasks(random.nextInt(50, 300), 1, 0, random.nextDouble(0.5, 4));
        } else if (sort < 17) {
            tasks = tasks(random.nextInt(10, 100), 1, 2, random.nextDouble(8, 48));
        } else {
            tasks = tasks(random.nextInt(2, 9), random.nextBoolean() ? 4 : 8, 16, random.nextDouble(2, 12));
        }
        int day = random.nextInt((int) (seconds / DAY));
        while (day % 7 >= 5 && random.nextInt(4) > 0) {
            day = random.nextInt((int) (seconds / DAY));
        }
        jobs.add(new RunConditions.Job(
                new TaskTable("job" + jobs.size(), null, tasks, Map.of()),
                users.get(random.nextInt(users.size())).name(),
                day * DAY + random.nextDouble(8, 20) * HOUR,
                "",
                0,
                Estimates::stated,
                false));
        return tasks.stream().mapToDouble(task -> task.work() * task.cpus()).sum();
    }

    /** Half of the jobs whose tasks take over four hours can save themselves. */
    private List<Task> tasks(int count, int cpus, int gigabytes, double hours) {
        boolean saves = hours > 4 && random.nextBoolean();
        return IntStream.range(0, count)
                .mapToObj(index -> Task.builder("t" + index, new Command.Argv(List.of("work")))
                        .cpus(cpus)
                        .memory(gigabytes * GIGABYTE)
                        .work(hours * HOUR * random.nextDouble(0.7, 1.3))
                        .migrate(saves ? Migrate.CHECKPOINT : Migrate.RESTART)
                        .build())
                .toList();
    }
}
