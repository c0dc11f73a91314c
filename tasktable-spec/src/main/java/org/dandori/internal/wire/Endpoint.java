package org.dandori.internal.wire;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/**
 * Where a manager is.
 *
 * @param addresses tried in order: {@code unix:PATH}, {@code HOST:PORT} or {@code [IPV6]:PORT}
 * @param pin the hash of the manager's public key; empty where there is only a Unix socket
 */
public record Endpoint(List<String> addresses, String pin) {
    static final String UNIX = "unix:";

    /** Each one that is dead costs a wait. */
    private static final int MOST_ADDRESSES = 16;

    public Endpoint {
        addresses = List.copyOf(addresses);
    }

    public static Endpoint unix(Path socket) {
        return new Endpoint(List.of(UNIX + socket), "");
    }

    public static boolean isUnix(String address) {
        return address.startsWith(UNIX + "/");
    }

    /** Whether every way to it stays on this machine, as a Unix socket or a tunnel's near end does. */
    public boolean isLocal() {
        return addresses.stream()
                .allMatch(address -> isUnix(address)
                        || address.startsWith("127.")
                        || address.startsWith("localhost:")
                        || address.startsWith("[::1]"));
    }

    /** The same manager by another way, such as a tunnel. */
    public Endpoint withAddresses(List<String> others) {
        return new Endpoint(others, pin);
    }

    /** These addresses, and after them the other's. */
    public Endpoint orElse(Endpoint other) {
        return new Endpoint(
                Stream.concat(addresses.stream(), other.addresses.stream())
                        .distinct()
                        .limit(MOST_ADDRESSES)
                        .toList(),
                pin.isEmpty() ? other.pin : pin);
    }

    /** Without the Unix sockets, which mean nothing on another host. */
    public Endpoint remote() {
        return withAddresses(
                addresses.stream().filter(address -> !isUnix(address)).toList());
    }

    /** Splits {@code HOST:PORT} without looking the host up. */
    public static InetSocketAddress hostAndPort(String address) {
        int colon = address.lastIndexOf(':');
        String port = address.substring(colon + 1);
        if (colon < 0 || !port.matches("[0-9]{1,5}") || Integer.parseInt(port) > 65_535) {
            throw new InputException(Printable.quote(address) + " is not HOST:PORT with a port up to 65535");
        }
        String host = address.substring(0, colon).replace("[", "").replace("]", "");
        return InetSocketAddress.createUnresolved(host, Integer.parseInt(port));
    }

    public static String address(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
