package org.dandori.agent.logs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.jspecify.annotations.Nullable;

/** Answers the manager's reads of logs, and copies finished ones to it so that they outlast the node and are backed up. */
public final class LogSender implements Extension {
    private static final int MOST_WAITING = 50_000;
    private static final int COPY_TRIES = 8;

    private final Host host;
    private final LogStore store;
    private final ExecutorService reader = worker("agent-log-read");
    private final ExecutorService copier = worker("agent-log-copy");
    private @Nullable Client client;

    public LogSender(Host host, LogStore store) {
        this.host = host;
        this.store = store;
    }

    /** Work past the bound is dropped: a read times out, and a log stays on the node. */
    private static ExecutorService worker(String name) {
        ThreadPoolExecutor worker = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(MOST_WAITING),
                Threads.named(name),
                new ThreadPoolExecutor.DiscardPolicy());
        // Started here, since a thread takes the priority of the one that starts it.
        worker.prestartCoreThread();
        return worker;
    }

    @Override
    public void receive(ToAgent message) {
        if (message instanceof ToAgent.SendLog request) {
            reader.execute(() -> host.send(read(request)));
        }
    }

    private FromAgent.LogPart read(ToAgent.SendLog request) {
        try {
            int length = Math.max(0, Math.min(request.length(), Logs.PART_BYTES));
            LogStore.Piece piece = store.read(
                    new LogStore.Key(request.job(), request.run()), number(request.stream()), request.offset(), length);
            return new FromAgent.LogPart(request.ticket(), piece.size(), piece.bytes(), "");
        } catch (IOException unreadable) {
            return new FromAgent.LogPart(request.ticket(), 0, new byte[0], unreadable.toString());
        }
    }

    private static int number(Logs.Stream stream) {
        return stream == Logs.Stream.OUT ? RunLog.OUTPUT : RunLog.ERRORS;
    }

    @Override
    public void forget(Assignment run) {
        LogStore.Key key = new LogStore.Key(run.start().job(), run.start().run());
        for (Logs.Stream stream : Logs.Stream.values()) {
            Path file = store.file(key, number(stream));
            long size = file.toFile().length();
            if (size > 0 && size <= Logs.LARGEST_KEPT_BYTES) {
                copier.execute(() -> copy(new Logs.KeepLog(key.job(), key.run(), stream), file));
            }
        }
    }

    private void copy(Logs.KeepLog request, Path file) {
        Backoff backoff = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(30));
        try {
            for (int tries = 0; tries < COPY_TRIES && Files.exists(file); tries++) {
                try {
                    if (client == null || !client.isOpen()) {
                        client = Client.connect(host.credential());
                    }
                    client.upload(request, out -> Files.copy(file, out));
                    return;
                } catch (IOException unreachable) {
                    disconnect();
                    Thread.sleep(backoff.next().toMillis());
                }
            }
        } catch (RefusedException | InterruptedException over) {
            // It can still be read here.
        }
    }

    private void disconnect() {
        if (client != null) {
            client.close();
        }
    }

    /** Gives the last logs a moment to leave: a borrowed node is about to vanish with its disk. */
    @Override
    public void close() {
        reader.shutdownNow();
        copier.execute(this::disconnect);
        Threads.shutDown(copier, Duration.ofSeconds(3));
    }
}
