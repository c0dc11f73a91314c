package org.dandori.manager.server.succession;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.server.loop.BackgroundThread;
import org.dandori.manager.server.transport.Listeners;

/**
 * Holds the port of a manager that waits for a move to be committed. A caller sends one line, and gets back the hash of
 * the ticket that it waits for. If that line is the ticket, the manager starts.
 */
public final class ArrivalPort implements Closeable {
    private static final int PATIENCE_MILLIS = 4_000;
    private static final int LONGEST_LINE = 100;

    private final ServerSocket server;
    private final String ticketHash;
    private final BackgroundThread.Step release;

    /** @param release makes it durable that the ticket has come */
    ArrivalPort(String listen, String ticketHash, BackgroundThread.Step release) throws IOException {
        this.ticketHash = ticketHash;
        this.release = release;
        server = Listeners.bindPlainly(listen);
        Threads.start("arrival", this::accept);
    }

    /** Those of the addresses at which a manager waits for this ticket, which stays secret. */
    public static List<String> waitingFor(String ticket, List<String> addresses) {
        return answering(addresses, "", ticket);
    }

    /** Lets the manager start, and tells whether it has taken the ticket. */
    public static boolean release(String ticket, List<String> addresses) {
        return !answering(addresses, ticket, ticket).isEmpty();
    }

    private static List<String> answering(List<String> addresses, String line, String ticket) {
        return Threads.filter(addresses, address -> {
            InetSocketAddress target = Endpoint.hostAndPort(address);
            try (Socket socket = new Socket(Proxy.NO_PROXY)) {
                socket.connect(new InetSocketAddress(target.getHostString(), target.getPort()), PATIENCE_MILLIS);
                socket.getOutputStream().write((line + "\n").getBytes(UTF_8));
                return readLine(socket).equals(Secrets.hash(ticket));
            } catch (IOException e) {
                return false;
            }
        });
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                Socket socket = server.accept();
                Threads.start("arrival", () -> answer(socket));
            } catch (IOException e) {
                // Closed, or one connection failed; the loop's test tells which.
            }
        }
    }

    private void answer(Socket socket) {
        try (socket) {
            if (Secrets.hash(readLine(socket)).equals(ticketHash)) {
                release.run();
            }
            socket.getOutputStream().write((ticketHash + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            // Whoever has the ticket calls again.
        }
    }

    private static String readLine(Socket socket) throws IOException {
        socket.setSoTimeout(PATIENCE_MILLIS);
        InputStream in = socket.getInputStream();
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next >= 0 && next != '\n' && line.length() < LONGEST_LINE; next = in.read()) {
            line.append((char) next);
        }
        return line.toString();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
