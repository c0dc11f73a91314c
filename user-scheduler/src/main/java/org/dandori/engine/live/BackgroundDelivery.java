package org.dandori.engine.live;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Client;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings outputs home as they are made, so that a job that nobody waits for still fills its folder. */
final class BackgroundDelivery {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundDelivery.class);
    private static final long REST_MILLIS = 100;
    private static final long REST_AFTER_FAULT_MILLIS = 10_000;

    /** Stands for every job that has outputs waiting. */
    private static final String ALL = "";

    private final Home home;
    private final Set<String> due = new LinkedHashSet<>();
    private boolean working;

    BackgroundDelivery(Home home) {
        this.home = home;
    }

    void notice(ToScheduler.View view) {
        for (ToScheduler.JobDelta job : view.jobs()) {
            if (job.files().stream()
                    .anyMatch(file -> !file.isHome() && !file.holders().isEmpty())) {
                add(job.job());
            }
        }
    }

    /** Outputs may have been made while no scheduler was connected, and another job may be waiting for them. */
    void catchUp() {
        add(ALL);
    }

    synchronized boolean isBusy() {
        return working;
    }

    private synchronized void add(String job) {
        due.add(job);
        if (!working) {
            working = true;
            Threads.start("delivery", this::work);
        }
    }

    private synchronized List<String> take() {
        List<String> jobs = List.copyOf(due);
        due.clear();
        working = !jobs.isEmpty();
        return jobs;
    }

    private void work() {
        for (List<String> jobs = take(); !jobs.isEmpty(); jobs = take()) {
            boolean fine = true;
            try (Client client = Client.connect(home.domain().orElseThrow().from(home))) {
                for (String job : jobs) {
                    List<String> problems = job.equals(ALL)
                            ? OutputDelivery.deliverAll(
                                    client,
                                    home,
                                    client.call(new FileRequest.Survey("", "", false, 0, List.of()))
                                            .undelivered())
                            : new OutputDelivery(client, job).deliver(home, "").problems();
                    problems.forEach(problem -> LOG.warn("{}{}", job.equals(ALL) ? "" : "job " + job + ": ", problem));
                    fine &= problems.isEmpty();
                }
            } catch (IOException | RuntimeException e) {
                LOG.warn("outputs could not be fetched, and wait at the manager: {}", e.toString());
                fine = false;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(fine ? REST_MILLIS : REST_AFTER_FAULT_MILLIS));
        }
    }
}
