package org.dandori.manager.server.transport;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.claims.FromScheduler;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Welcome;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.server.loop.CoreLoop;
import org.dandori.manager.server.loop.SendQueue;
import org.jspecify.annotations.Nullable;

/** Carries agents' and schedulers' messages to the core, no faster than it takes them. */
public final class Sessions {
    /** What one session may have waiting for the core: so many messages, a large one counting as several. */
    private static final int ALLOWANCE = 128;

    private static final int BYTES_PER_UNIT = 16 * 1024;

    private final CoreLoop core;
    private final ExecutorService writers = Threads.largePool("writer");
    private @Nullable SharedThreads shared;
    private final Map<String, SendQueue> agents = new ConcurrentHashMap<>();
    private final Map<Class<?>, BiConsumer<String, FromAgent>> diverted = new ConcurrentHashMap<>();

    /** What serves all agents on the network, of which there may be too many to give each a thread. */
    private record SharedThreads(Readiness readiness, ExecutorService pool) {}

    public Sessions(CoreLoop core) {
        this.core = core;
    }

    public <M extends FromAgent> void divert(Class<M> type, BiConsumer<String, M> receiver) {
        diverted.put(type, (node, message) -> receiver.accept(node, type.cast(message)));
    }

    public boolean tellAgent(String node, ToAgent message) {
        SendQueue sendQueue = agents.get(node);
        if (sendQueue != null) {
            sendQueue.add(message);
            sendQueue.flush();
        }
        return sendQueue != null;
    }

    /** What it returns fails with the cause when the connection is over. */
    public CompletableFuture<?> serveAgent(Peer peer) throws IOException {
        SecureTransport secure = peer.secure();
        Executor threads = writers;
        if (secure != null) {
            secure.waitThrough(shared().readiness());
            threads = shared().pool();
        }
        AgentReader reader = new AgentReader(peer, threads);
        reader.run();
        return reader.over;
    }

    private synchronized SharedThreads shared() throws IOException {
        if (shared == null) {
            shared = new SharedThreads(new Readiness(), Threads.processorPool("agents"));
        }
        return shared;
    }

    /** Passes on one agent's messages, and leaves its thread whenever it has passed on all that have arrived. */
    private final class AgentReader implements Runnable {
        final CompletableFuture<?> over = new CompletableFuture<>();
        private final Peer peer;
        private final Executor threads;
        private final String node;
        private final SendQueue sendQueue;
        private final CoreLoop.Session session;
        private final Semaphore allowance = new Semaphore(ALLOWANCE);

        AgentReader(Peer peer, Executor threads) {
            this.peer = peer;
            this.threads = threads;
            Welcome who = peer.admitted().welcome();
            node = who.node();
            sendQueue = new SendQueue(peer.link(), threads);
            session = core.open(sendQueue, number -> new Event.AgentConnected(number, who.node(), who.user()));
            agents.put(node, sendQueue);
        }

        @Override
        public void run() {
            SecureTransport secure = peer.secure();
            try {
                do {
                    passOn(peer.receive(FromAgent.class));
                } while (secure == null
                        || peer.link().hasUnread()
                        || !secure.whenReadable(() -> threads.execute(this)));
            } catch (IOException | RuntimeException | Error e) {
                agents.remove(node, sendQueue);
                session.close();
                over.completeExceptionally(e);
            }
        }

        private void passOn(FromAgent message) throws IOException {
            BiConsumer<String, FromAgent> receiver = diverted.get(message.getClass());
            if (receiver == null) {
                post(session, new Event.AgentSaid(session.number, message), peer.link(), allowance);
            } else {
                receiver.accept(node, message);
            }
        }
    }

    public void serveScheduler(Peer peer) throws IOException {
        String user = peer.admitted().welcome().user();
        CoreLoop.Session session =
                core.open(new SendQueue(peer.link(), writers), number -> new Event.SchedulerConnected(number, user));
        Semaphore allowance = new Semaphore(ALLOWANCE);
        try {
            while (true) {
                post(
                        session,
                        new Event.SchedulerSaid(session.number, peer.receive(FromScheduler.class)),
                        peer.link(),
                        allowance);
            }
        } finally {
            session.close();
        }
    }

    private static void post(CoreLoop.Session session, Event event, Link link, Semaphore allowance) throws IOException {
        int units = Math.min(ALLOWANCE, 1 + link.lastLineBytes() / BYTES_PER_UNIT);
        try {
            while (!allowance.tryAcquire(units, 1, TimeUnit.SECONDS)) {
                if (!link.isOpen()) {
                    throw new IOException("the connection was closed");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the manager is stopping", e);
        }
        session.post(event, () -> allowance.release(units));
    }

    /** The pool's threads end by themselves, once they have seen the last connections out. */
    public synchronized void close() throws IOException {
        writers.shutdown();
        if (shared != null) {
            shared.readiness().close();
        }
    }
}
