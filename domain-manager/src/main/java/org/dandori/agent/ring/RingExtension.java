package org.dandori.agent.ring;

import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.machine.Machine;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.RingMessage;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.node.Sample;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/** Puts a real agent in its group's ring. It has no port and no thread until a job asks for rings. */
public final class RingExtension implements Extension {
    private static final int THREADS = 4;
    private static final int BACKLOG = 64;

    /** A member that did not answer is not tried again for this long, so that each lap does not wait for it. */
    private static final long SHUN_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Host host;
    private final RingNode node = new RingNode(new Outside());
    private final Map<RingMessage.Member, Long> shunned = new HashMap<>();
    private final Set<Long> ended = new HashSet<>();
    private @Nullable Running running;

    private record Running(
            RingTransport post, ScheduledThreadPoolExecutor timers, ExecutorService senders, ExecutorService readers) {}

    public RingExtension(Host host) {
        this.host = host;
    }

    @Override
    public synchronized void receive(ToAgent message) {
        if (message instanceof ToAgent.Acknowledge acknowledge) {
            acknowledge.runs().forEach(ended::remove);
        } else if (message instanceof ToAgent.Registered) {
            // A restored manager never acknowledges the runs of the one before it.
            node.fromManager(new ToAgent.Acknowledge(List.copyOf(ended)));
            ended.clear();
        }
        node.fromManager(message);
    }

    @Override
    public synchronized void forget(Assignment run) {
        ended.add(run.start().run());
    }

    @Override
    public synchronized void close() {
        Running stopping = running;
        running = null;
        shunned.clear();
        if (stopping != null) {
            List.of(stopping.timers(), stopping.senders(), stopping.readers()).forEach(ExecutorService::shutdownNow);
            try {
                stopping.post().close();
            } catch (IOException e) {
                host.note("could not close the ring's port: " + e.getMessage());
            }
        }
    }

    private synchronized void locked(Runnable action) {
        if (running != null) {
            action.run();
        }
    }

    /** A node that reaches its manager through a tunnel or a socket has asked for no open port, and gets none. */
    private boolean isPrivate() {
        return host.credential().endpoint().isLocal();
    }

    private static ExecutorService pool() {
        return new ThreadPoolExecutor(
                THREADS, THREADS, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(BACKLOG), Threads.named("ring"));
    }

    /** Called with the extension's lock held. */
    private final class Outside implements RingHost {
        @Override
        public String name() {
            return host.credential().node();
        }

        @Override
        public Sample sample() {
            return host.sample();
        }

        @Override
        public void toManager(RingMessage message) {
            host.send(new FromAgent.Ring(message));
        }

        @Override
        public void toMember(RingMessage.Member member, RingMessage message, Runnable ifUnreachable) {
            Running now = running;
            if (now == null) {
                return;
            }
            shunned.values().removeIf(since -> System.nanoTime() - since > SHUN_NANOS);
            if (member.name().equals(name())) {
                after(0, () -> node.fromMember(message));
            } else if (shunned.containsKey(member)) {
                after(0, ifUnreachable);
            } else {
                try {
                    now.senders().execute(() -> {
                        if (!RingTransport.deliver(member, message)) {
                            locked(() -> {
                                shunned.put(member, System.nanoTime());
                                ifUnreachable.run();
                            });
                        }
                    });
                } catch (RejectedExecutionException e) {
                    after(0, ifUnreachable);
                }
            }
        }

        @Override
        public void after(double seconds, Runnable action) {
            if (running != null) {
                var unused =
                        running.timers().schedule(() -> locked(action), (long) (seconds * 1000), TimeUnit.MILLISECONDS);
            }
        }

        @Override
        public RingMessage.Listening listen() {
            InetAddress loopback = InetAddress.getLoopbackAddress();
            Running now = running;
            if (now == null) {
                ExecutorService readers = pool();
                try {
                    RingTransport post = new RingTransport(
                            isPrivate() ? loopback : null, readers, message -> locked(() -> node.fromMember(message)));
                    now = new Running(post, new ScheduledThreadPoolExecutor(1, Threads.named("ring")), pool(), readers);
                } catch (IOException e) {
                    host.note("cannot join the ring: " + e.getMessage());
                    return new RingMessage.Listening(List.of(), 0, "");
                }
                running = now;
                watchOwner();
            }
            List<String> addresses = isPrivate()
                    ? List.of(loopback.getHostAddress())
                    : Machine.addresses().stream()
                            .filter(address -> !address.startsWith("127.") && !address.endsWith(":0:0:1"))
                            .limit(3)
                            .toList();
            return new RingMessage.Listening(addresses, now.post().port(), now.post().key);
        }

        @Override
        public void stopListening() {
            close();
        }

        private void watchOwner() {
            node.roomChanged();
            after(1, this::watchOwner);
        }
    }
}
