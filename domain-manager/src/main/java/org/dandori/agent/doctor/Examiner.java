package org.dandori.agent.doctor;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.threads.Threads;

/** Answers the manager's requests for an examination, one at a time. */
public final class Examiner implements Extension {
    private static final int MOST_WAITING = 16;

    private final Host host;
    private final Doctor doctor;
    private final ExecutorService thread = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MOST_WAITING),
            Threads.named("agent-doctor"),
            new ThreadPoolExecutor.DiscardPolicy());

    public Examiner(Host host, Doctor doctor) {
        this.host = host;
        this.doctor = doctor;
    }

    @Override
    public void receive(ToAgent message) {
        if (message instanceof ToAgent.Examine request) {
            double ahead = System.currentTimeMillis() / 1000.0 - request.time();
            thread.execute(() -> host.send(new FromAgent.Examined(request.ticket(), doctor.examine(ahead))));
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
