package org.dandori.remote.ssh;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.PinnedTls;
import org.dandori.remote.login.SshConnection;

/** Finds out whether another machine can dial the manager, by having its SSH server try. */
final class ReachProbe {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private ReachProbe() {}

    /** The addresses at which the machine finds the manager's own key, in their given order. */
    static List<String> addresses(SshConnection connection, Endpoint endpoint) {
        // All at once: a firewall that drops packets makes each take the whole of the patience.
        return Threads.filter(endpoint.remote().addresses(), address -> answers(connection, address, endpoint.pin()));
    }

    private static boolean answers(SshConnection connection, String address, String pin) {
        InetSocketAddress target = Endpoint.hostAndPort(address);
        try (Socket socket = connection.dial(target.getHostString(), target.getPort(), PATIENCE);
                SSLSocket secure = (SSLSocket) PinnedTls.context(pin)
                        .getSocketFactory()
                        .createSocket(socket, "127.0.0.1", socket.getPort(), true)) {
            secure.setSoTimeout((int) PATIENCE.multipliedBy(5).toMillis());
            secure.startHandshake();
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
