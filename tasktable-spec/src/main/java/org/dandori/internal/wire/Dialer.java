package org.dandori.internal.wire;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reaches a manager at the first of its addresses that answers with the pinned key. */
public final class Dialer {
    private static final int CONNECT_MILLIS = 4_000;

    /** The address that worked last, by pin, so that only a process's first connection waits on dead ones. */
    private static final Map<String, Worked> WORKED = new ConcurrentHashMap<>();

    /** @param among it says nothing of other addresses, such as those of a manager that has moved */
    private record Worked(String address, List<String> among) {}

    private Dialer() {}

    /** @throws ConnectException naming each address and its fault */
    public static Transport dial(Endpoint endpoint) throws IOException {
        List<String> addresses = new ArrayList<>(endpoint.addresses());
        Worked worked = WORKED.get(endpoint.pin());
        if (worked != null && worked.among().containsAll(addresses) && addresses.remove(worked.address())) {
            addresses.add(!addresses.isEmpty() && Endpoint.isUnix(addresses.get(0)) ? 1 : 0, worked.address());
        }
        List<String> faults = new ArrayList<>();
        for (String address : addresses) {
            try {
                if (Endpoint.isUnix(address)) {
                    return Transport.of(
                            SocketChannel.open(UnixDomainSocketAddress.of(address.substring(Endpoint.UNIX.length()))));
                }
                Transport transport = secure(address, endpoint.pin());
                WORKED.put(endpoint.pin(), new Worked(address, endpoint.addresses()));
                return transport;
            } catch (UnknownHostException e) {
                faults.add(address + " (unknown host)");
            } catch (IOException e) {
                faults.add(address + " (" + e.getMessage() + ")");
            }
        }
        throw new ConnectException(
                faults.isEmpty()
                        ? "the manager has no address that this host can reach"
                        : "cannot reach the manager at " + String.join(" or ", faults));
    }

    /** Whether the holder of the pinned key is at one of the addresses. */
    public static boolean answers(Endpoint endpoint) {
        try {
            dial(endpoint).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static Transport secure(String address, String pin) throws IOException {
        InetSocketAddress target = Endpoint.hostAndPort(address);
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            socket.connect(new InetSocketAddress(target.getHostString(), target.getPort()), CONNECT_MILLIS);
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            return PinnedTls.handshake(socket, pin);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }
}
