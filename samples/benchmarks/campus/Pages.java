package benchmarks.campus;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.TaskLists;
import org.dandori.internal.wire.Client;

/** What the dashboard asks of a campus that has run a job of 100,000 tasks. */
final class Pages {
    private static final int TASKS = 100_000;
    private static final int ROWS = 50;
    private static final int ASKED = 9;

    private Pages() {}

    /** @param linger seconds to keep the campus up afterwards, for a look in a browser */
    static void measure(Campus campus, int nodes, int linger) throws IOException, InterruptedException {
        campus.addNodes(nodes);
        String job = campus.submit(campus.addUser(), TASKS, 3, "");
        campus.owners = true;
        try (Client admin = campus.admin()) {
            while (admin.call(new JobRequest.Watch(job, "", List.of(), 1))
                            .summary()
                            .counts()
                            .done()
                    < TASKS * 0.6) {
                TimeUnit.SECONDS.sleep(1);
            }
            System.out.println("the dashboard's requests, with " + nodes + " nodes and " + TASKS + " tasks under way");
            time(admin, "nodes", new DomainRequest.ListNodes());
            time(admin, "the job's chart", new Charts.GetChart(job, 0, 0));
            time(admin, "one group's chart", new Charts.GetChart(job, 0, 25));
            time(admin, "why", new JobRequest.Why(job, ""));
            time(admin, "the last page of tasks", tasks(job, "", TaskLists.Order.TABLE, TASKS - ROWS));
            time(admin, "a search", tasks(job, "777", TaskLists.Order.TABLE, 0));
            time(admin, "tasks sorted by id", tasks(job, "", TaskLists.Order.ID, TASKS / 2));
            time(admin, "tasks sorted by node", tasks(job, "", TaskLists.Order.NODE, TASKS / 2));
            time(admin, "tasks sorted by time", tasks(job, "", TaskLists.Order.TIME, TASKS / 2));
            List<String> waiting = admin.call(tasks(job, "", TaskLists.Order.TABLE, TASKS - ROWS)).rows().stream()
                    .map(TaskLists.TaskRow::id)
                    .toList();
            time(admin, "a page's reasons, in the core", new JobRequest.GetReasons(job, waiting));
            if (linger > 0) {
                for (int user = 0; user < 5; user++) {
                    campus.submit(campus.addUser(), 2000 * (user + 1), 600, "");
                }
                Charts.Login login = admin.call(new Charts.OpenDashboard(true));
                System.out.println("http://127.0.0.1:" + login.port() + "/#login=" + login.token());
                TimeUnit.SECONDS.sleep(linger);
            }
        }
    }

    private static TaskLists.ListTasks tasks(String job, String search, TaskLists.Order order, int from) {
        return new TaskLists.ListTasks(job, search, List.of(), order, false, from, ROWS);
    }

    private static void time(Client client, String what, Request<?> request) throws IOException {
        double[] taken = new double[ASKED];
        for (int round = 0; round < ASKED; round++) {
            long began = System.nanoTime();
            client.call(request);
            taken[round] = (System.nanoTime() - began) / 1e6;
        }
        double first = taken[0];
        Arrays.sort(taken);
        System.out.printf(Locale.ROOT, "  %-30s first %6.0f ms, median %6.0f ms%n", what, first, taken[ASKED / 2]);
    }
}
