package org.dandori.agent.parallel;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Host;
import org.dandori.agent.handover.Handover;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.RankRequest;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.jspecify.annotations.Nullable;

/**
 * Carries commands between one rank's folder and the manager, with that rank's credential. The rank's scripts use
 * plain files, so that no rank has to start a JVM. The folder is the task's, so it is touched with the task's rights.
 */
final class RankCommands {
    private static final Duration LOOK = Duration.ofMillis(50);
    private static final long REPEAT_NANOS = Duration.ofSeconds(2).toNanos();
    private static final int LONGEST_ORDER = 128 * 1024;

    private final Host host;
    private final Assignment run;
    private final Path folder;
    private final Thread thread;
    private volatile boolean stopped;
    private volatile @Nullable Client connection;
    private String lastOrder;

    /** It is between two builds. An order that both passed on would be carried out twice. */
    private boolean still;

    /** @param handedOrder the last that the last build passed on; null for a new run */
    RankCommands(Host host, Assignment run, Path folder, @Nullable String handedOrder) {
        lastOrder = Objects.requireNonNullElse(handedOrder, "");
        still = handedOrder != null;
        this.host = host;
        this.run = run;
        this.folder = folder;
        thread = Threads.start("rank-commands", this::work);
    }

    private void work() {
        Backoff pauses = new Backoff(LOOK, Duration.ofSeconds(2));
        while (!stopped) {
            try (Client client =
                    Client.connect(Credential.of(host.credential().endpoint(), JobAccess.token(host, run)))) {
                connection = client;
                pauses.reset();
                if (run.start().rank() == 0) {
                    post(client);
                } else {
                    collect(client);
                }
                return;
            } catch (IOException | RefusedException notNow) {
                // Whatever is wrong for good ends the run, and this with it.
                LockSupport.parkNanos(pauses.next().toNanos());
            }
        }
    }

    private void post(Client client) throws IOException {
        List<RankRequest.Order> posted = List.of();
        long postedAt = System.nanoTime();
        while (!stopped) {
            List<RankRequest.Order> orders = run.asUser(this::readOrders);
            if (!orders.equals(posted) || System.nanoTime() - postedAt > REPEAT_NANOS) {
                client.call(new RankRequest.PostOrders(orders));
                posted = orders;
                postedAt = System.nanoTime();
            }
            releaseLogins(client, orders);
            LockSupport.parkNanos(
                    LOOK.toNanos() * (orders.size() + 1 < run.start().peers().size() ? 1 : 4));
        }
    }

    /** A login that must last as long as its command, as one over SSH would, waits for its mark to go. */
    private void releaseLogins(Client client, List<RankRequest.Order> orders) throws IOException {
        List<RankRequest.Order> awaited = run.asUser(
                () -> orders.stream().filter(order -> Files.exists(mark(order))).toList());
        if (awaited.isEmpty()) {
            return;
        }
        List<String> finished = client.call(new RankRequest.AwaitOrder("")).finished();
        for (RankRequest.Order order : awaited) {
            if (finished.contains(order.id())) {
                run.asUser(() -> Files.deleteIfExists(mark(order)));
            }
        }
    }

    private Path mark(RankRequest.Order order) {
        return folder.resolve("awaited-" + order.id().replaceAll("\\W", ""));
    }

    /** Each begins with a comment that is different every time. */
    private List<RankRequest.Order> readOrders() throws IOException {
        List<RankRequest.Order> orders = new ArrayList<>();
        for (int rank = 1; rank < run.start().peers().size(); rank++) {
            Path file = folder.resolve("rank-" + rank);
            if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
                    String script = new String(in.readNBytes(LONGEST_ORDER), StandardCharsets.UTF_8);
                    orders.add(new RankRequest.Order(
                            rank, script.lines().findFirst().orElse(""), script));
                }
            }
        }
        return orders;
    }

    private void collect(Client client) throws IOException {
        while (!stopped) {
            if (run.asUser(() -> Files.exists(folder.resolve("order")) || Files.exists(folder.resolve("current")))) {
                LockSupport.parkNanos(LOOK.toNanos());
                continue;
            }
            RankRequest.NextOrder next = client.call(new RankRequest.AwaitOrder(lastOrder));
            RankRequest.Order order = next.order();
            if (next.ended()) {
                write("ended", "");
                return;
            }
            if (order != null && !pass(order)) {
                LockSupport.parkNanos(LOOK.toNanos());
            }
        }
    }

    private synchronized boolean pass(RankRequest.Order order) throws IOException {
        if (!still) {
            write("order", order.script());
            lastOrder = order.id();
        }
        return !still;
    }

    /** Returns the last order that it has passed on. */
    synchronized String handOver(Handover handover) {
        still = true;
        handover.ifCalledOff(this::proceed);
        return lastOrder;
    }

    synchronized void proceed() {
        still = false;
    }

    private void write(String name, String text) throws IOException {
        run.asUser(() -> Files.move(
                Files.writeString(Files.createTempFile(folder, name, ""), text),
                folder.resolve(name),
                StandardCopyOption.ATOMIC_MOVE));
    }

    void stop() {
        stopped = true;
        Client client = connection;
        if (client != null) {
            client.close();
        }
        LockSupport.unpark(thread);
    }
}
