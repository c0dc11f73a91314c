package org.dandori.internal.terminal;

import java.net.InetAddress;
import java.net.UnknownHostException;

/** Both loopback addresses, where Java's own method gives one of its choice. */
public final class Loopbacks {
    private Loopbacks() {}

    public static InetAddress versionFour() throws UnknownHostException {
        return InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    }

    public static InetAddress versionSix() throws UnknownHostException {
        byte[] address = new byte[16];
        address[address.length - 1] = 1;
        return InetAddress.getByAddress(address);
    }
}
