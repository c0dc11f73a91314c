package org.dandori.manager.server.transport;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

/** Carries agents' and schedulers' messages to the core, no faster than it takes them. */
public final class Sessions {
    /** What one session may have waiting for the core: so many messages, a large one counting as several. */
    private static final int ALLOWANCE = 128;

    private static final int BYTES_PER_UNIT = 16 * 1024;

    private final CoreLoop core;
    private final ExecutorService writers = Threads.largePool("writer");
    private final Map<String, SendQueue> agents = new ConcurrentHashMap<>();
    private final Map<Class<?>, BiConsumer<String, FromAgent>> diverted = new ConcurrentHashMap<>();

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

    public void serveAgent(Peer peer) throws IOException {
        Welcome who = peer.admitted().welcome();
        SendQueue sendQueue = new SendQueue(peer.link(), writers);
        CoreLoop.Session session =
                core.open(sendQueue, number -> new Event.AgentConnected(number, who.node(), who.user()));
        agents.put(who.node(), sendQueue);
        Semaphore allowance = new Semaphore(ALLOWANCE);
        try {
            while (true) {
                FromAgent message = peer.receive(FromAgent.class);
                BiConsumer<String, FromAgent> receiver = diverted.get(message.getClass());
                if (receiver == null) {
                    post(session, new Event.AgentSaid(session.number, message), peer.link(), allowance);
                } else {
                    receiver.accept(who.node(), message);
                }
            }
        } finally {
            agents.remove(who.node(), sendQueue);
            session.close();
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

    public void close() {
        writers.shutdown();
    }
}
