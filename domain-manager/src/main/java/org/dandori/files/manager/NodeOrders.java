package org.dandori.files.manager;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.wire.Endpoint;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.server.service.ManagerContext;
import org.jspecify.annotations.Nullable;

/** Gives nodes orders and waits for their answers. */
final class NodeOrders {
    private static final long LOOK_MILLIS = 500;

    private final ManagerContext manager;
    /** Random at first, so that an answer to the manager's last life matches nothing. */
    private final AtomicLong tickets = new AtomicLong(new SplittableRandom().nextLong(1L << 50));

    private final Map<Long, Pending> open = new ConcurrentHashMap<>();

    NodeOrders(ManagerContext manager) {
        this.manager = manager;
    }

    /** An order that is out. */
    final class Pending {
        private final long ticket = tickets.incrementAndGet();
        private final CompletableFuture<FileRequest.Answer> answer = new CompletableFuture<>();
        private final String node;
        private final Optional<Long> session;
        private final long start = System.nanoTime();

        private Pending(String node) {
            this.node = node;
            session = session();
        }

        private Optional<Long> session() {
            return manager.query(domain -> domain.sessionOf(node));
        }

        boolean isAnswered() {
            return answer.isDone();
        }

        /** Gives up when the node's connection goes, or the time since the order is over. */
        FileRequest.Answer await(Duration longest) {
            try {
                while (session.isPresent()) {
                    try {
                        long left =
                                longest.minusNanos(System.nanoTime() - start).toMillis();
                        return answer.get(Math.max(1, Math.min(LOOK_MILLIS, left)), TimeUnit.MILLISECONDS);
                    } catch (TimeoutException e) {
                        if (System.nanoTime() - start > longest.toNanos()
                                || !session().equals(session)) {
                            break;
                        }
                    }
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } catch (ExecutionException e) {
                throw new IllegalStateException(e);
            } finally {
                open.remove(ticket);
            }
            return new FileRequest.Answer(ticket, node + " does not answer", List.of(), null, 0);
        }
    }

    Pending give(String node, LongFunction<FileOrder> order) {
        Pending pending = new Pending(node);
        open.put(pending.ticket, pending);
        manager.tellAgent(node, new ToAgent.AboutFiles(order.apply(pending.ticket)));
        return pending;
    }

    /** For an order that may have much to read or send. */
    FileRequest.Answer carryOut(String node, LongFunction<FileOrder> order) {
        return give(node, order).await(Duration.ofDays(1));
    }

    void answered(String node, FileRequest.Answer answer) {
        Pending pending = open.get(answer.ticket());
        if (pending != null && pending.node.equals(node)) {
            pending.answer.complete(answer);
        }
    }

    /** A node names only its port: it is dialled at the addresses that it registered. */
    static FileRequest.@Nullable Pass passTo(FileFacts.Site site, FileRequest.Answer answer) {
        FileRequest.Pass pass = answer.pass();
        if (pass == null
                || site.addresses().isEmpty()
                || pass.endpoint().addresses().isEmpty()) {
            return null;
        }
        int port = Endpoint.hostAndPort(pass.endpoint().addresses().get(0)).getPort();
        return new FileRequest.Pass(
                pass.endpoint()
                        .withAddresses(site.addresses().stream()
                                .map(host -> Endpoint.address(host, port))
                                .toList()),
                pass.secret());
    }
}
