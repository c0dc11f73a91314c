package org.dandori.engine.ends;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.dandori.internal.folder.outputs.OutputDelivery;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.claims.ToScheduler;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The part of a scheduler that carries out each {@link EndAction} once its job has ended and the outputs are home. An
 * action is put away only afterwards, so a crash may repeat it but never loses it.
 */
public final class EndWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EndWatcher.class);
    private static final long LOOK_EVERY_MILLIS = 2000;
    private static final int MOST_AT_ONCE = 8;
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);
    private static final Duration KEEP_TRYING = Duration.ofDays(1);

    private final Home home;
    private final EndActions actions;
    private final Semaphore due = new Semaphore(0);
    private final Set<String> underWay = ConcurrentHashMap.newKeySet();
    private final Set<String> offered = ConcurrentHashMap.newKeySet();
    private final Map<String, Tries> tries = new ConcurrentHashMap<>();
    private final ExecutorService threads = Threads.pool("on-end");

    /** Empty until the manager has said. */
    private volatile String domain = "";

    private volatile boolean waits;

    /** The times are of {@link System#nanoTime}. */
    private record Tries(Backoff pauses, long first, long next) {}

    public EndWatcher(Home home) {
        this.home = home;
        actions = new EndActions(home);
    }

    public void start() {
        threads.execute(this::watch);
    }

    public boolean isBusy() {
        return waits || !underWay.isEmpty();
    }

    /** The account may have moved to another domain. */
    public void reconnected() {
        domain = "";
        due.release();
    }

    public void notice(ToScheduler.View view) {
        for (ToScheduler.JobDelta job : view.jobs()) {
            // It may have been retried from the dashboard.
            if (job.spec() != null) {
                offered.add(job.job());
            }
            if (job.ended()) {
                due.release();
            }
        }
    }

    private void watch() {
        try {
            for (boolean first = true; ; first = false) {
                try {
                    if (first) {
                        actions.prune();
                    }
                    look();
                } catch (IOException | RuntimeException e) {
                    LOG.debug("could not look for jobs that have ended: {}", e.toString());
                }
                if (due.tryAcquire(LOOK_EVERY_MILLIS, TimeUnit.MILLISECONDS)) {
                    due.drainPermits();
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void look() throws IOException {
        if (!actions.areUsed()) {
            offered.clear();
            return;
        }
        waits = !actions.waiting(domain).isEmpty();
        if (!waits && offered.isEmpty()) {
            return;
        }
        try (Client client = connect()) {
            String id = client.welcome().domain();
            domain = id;
            for (String job : List.copyOf(offered)) {
                actions.renew(id, job);
                offered.remove(job);
            }
            List<String> jobs = new ArrayList<>(actions.waiting(id));
            waits = !jobs.isEmpty();
            if (waits) {
                jobs.removeAll(client.call(new DomainRequest.ListJobs(false, false, 0)).jobs().stream()
                        .map(JobSummary::id)
                        .collect(Collectors.toSet()));
            }
            for (String job : jobs) {
                Tries earlier = tries.get(job);
                if ((earlier == null || earlier.next() - System.nanoTime() <= 0)
                        && underWay.size() < MOST_AT_ONCE
                        && underWay.add(job)) {
                    threads.execute(() -> serve(id, job));
                }
            }
        }
    }

    private void serve(String domainId, String job) {
        try {
            Optional<EndAction> action = actions.read(domainId, job);
            if (action.isPresent()) {
                carryOut(action.get());
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("--on-end of job {} is tried again later: {}", job, e.toString());
            postpone(job);
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        } finally {
            underWay.remove(job);
        }
    }

    private void carryOut(EndAction action) throws IOException, InterruptedException {
        EndReport report;
        try (Client client = connect()) {
            JobSummary job = summary(client, action);
            if (job != null && job.ended() == 0) {
                return;
            }
            if (job != null) {
                new OutputDelivery(client, job.id())
                        .deliver(home, "")
                        .problems()
                        .forEach(problem -> LOG.warn("job {}: {}", job.id(), problem));
            }
            report = job == null ? EndReport.unknown(action, client.welcome().user()) : EndReport.of(job);
        }
        if (action.reported() == 0 || report.ended() != action.reported()) {
            EndDelivery.Result result = EndDelivery.attempt(action, report, actions.log(action));
            boolean isFirstTry = !tries.containsKey(action.job());
            boolean again = result.passing() && postpone(action.job());
            if (!result.problem().isEmpty() && (isFirstTry || !again)) {
                actions.note(
                        action.domain(),
                        action.job(),
                        result.problem() + (again ? "; it is tried again for a day" : ""));
            }
            if (again) {
                return;
            }
        }
        tries.remove(action.job());
        actions.finish(action.reportedAt(report.ended()));
        due.release();
        try (Client client = connect()) {
            // A retry meanwhile found nothing to renew.
            JobSummary now = summary(client, action);
            if (now != null && now.ended() != report.ended()) {
                actions.renew(action.domain(), action.job());
            }
        }
    }

    /** Tells whether it is still worth trying. */
    private boolean postpone(String job) {
        long now = System.nanoTime();
        Tries earlier = tries.getOrDefault(job, new Tries(new Backoff(Duration.ofSeconds(1), LONGEST_PAUSE), now, now));
        tries.put(
                job,
                new Tries(
                        earlier.pauses(),
                        earlier.first(),
                        now + earlier.pauses().next().toNanos()));
        return now - earlier.first() < KEEP_TRYING.toNanos();
    }

    /** Null if the domain no longer has the job. */
    private static @Nullable JobSummary summary(Client client, EndAction action) throws IOException {
        try {
            JobSummary job = client.call(new JobRequest.GetStatus(action.job(), "", List.of(), 0, 0))
                    .summary();
            return job.submitted() == action.submitted() ? job : null;
        } catch (RefusedException e) {
            if (e.code() == Refusal.Code.NOT_FOUND) {
                return null;
            }
            throw e;
        }
    }

    private Client connect() throws IOException {
        return Client.connect(home.domain().orElseThrow().from(home));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
