package x;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.job.Charts;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.wire.Client;

/** What the dashboard asks of a campus that has run a job of 100,000 tasks. */
final class Pages {
    private static final int TASKS = 100_000;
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
