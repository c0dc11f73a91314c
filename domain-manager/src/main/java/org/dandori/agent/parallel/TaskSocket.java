package org.dandori.agent.parallel;

import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.dandori.agent.extension.Host;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.TaskToken;
import org.dandori.internal.wire.Transport;

/**
 * A Unix socket that leads tasks to the manager by whatever way the agent has: another socket, TLS or a tunnel. So a
 * task needs no address that might change, no right to the manager's socket, and no time for a TLS handshake.
 */
final class TaskSocket implements Closeable {
    private static final int MOST_CONNECTIONS = 2048;
    private static final int LONGEST_HELLO = 4096;
    private static final Duration HELLO_PATIENCE = Duration.ofSeconds(10);

    private final Host host;
    private final Path file;
    private final ServerSocketChannel server;
    private final Semaphore room = new Semaphore(MOST_CONNECTIONS);

    /** @param open whether other accounts may connect */
    TaskSocket(Host host, Path file, boolean open) throws IOException {
        this.host = host;
        this.file = file;
        Files.deleteIfExists(file);
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            server.bind(UnixDomainSocketAddress.of(file), MOST_CONNECTIONS);
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(open ? "rw-rw-rw-" : "rw-------"));
        } catch (IOException e) {
            server.close();
            throw e;
        }
        Threads.start("task-relay", this::accept);
    }

    Path file() {
        return file;
    }

    private void accept() {
        while (server.isOpen()) {
            try {
                Transport task = Transport.of(server.accept());
                if (room.tryAcquire()) {
                    Threads.start("task-relay", () -> serve(task));
                } else {
                    task.close();
                }
            } catch (IOException closedOrOutOfDescriptors) {
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
            }
        }
    }

    private void serve(Transport task) {
        try (Link inward = new Link(task)) {
            inward.maxLineBytes(LONGEST_HELLO);
            inward.closeAfter(HELLO_PATIENCE);
            Hello hello = inward.receive(Hello.class);
            inward.closeAfter(Duration.ZERO);
            // The manager trusts users on its own socket with more than others, so only tasks may pass.
            if (TaskToken.parse(hello.token()).isEmpty() || !hello.invite().isEmpty()) {
                inward.send(new Refusal(Refusal.Code.FORBIDDEN, "this socket is for running tasks"));
                inward.flush();
                return;
            }
            Transport manager = Dialer.dial(host.credential().endpoint());
            try (Link outward = new Link(manager)) {
                outward.send(hello);
                outward.flush();
                Threads.start("task-relay", () -> forward(task, manager));
                pump(manager, task);
            }
        } catch (IOException | RefusedException broken) {
            // The task sees its connection end, and tries again.
        } finally {
            room.release();
        }
    }

    private static void forward(Transport task, Transport manager) {
        try {
            pump(task, manager);
            manager.close();
        } catch (IOException broken) {
            // Not closed: a manager that has stopped reading may have said why, and the task must hear that.
        }
    }

    /** Until {@code from} ends or breaks. Throws if {@code to} does. */
    private static void pump(Transport from, Transport to) throws IOException {
        byte[] buffer = new byte[32 * 1024];
        for (int count = read(from, buffer); count >= 0; count = read(from, buffer)) {
            to.write(buffer, 0, count);
        }
    }

    private static int read(Transport from, byte[] buffer) {
        try {
            return from.read(buffer, 0, buffer.length);
        } catch (IOException broken) {
            return -1;
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        Files.deleteIfExists(file);
    }
}
