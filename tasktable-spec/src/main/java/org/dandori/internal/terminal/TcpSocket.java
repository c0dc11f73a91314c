package org.dandori.internal.terminal;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A row of Linux's tables of TCP sockets, which say whose each socket is.
 *
 * @param inode 0 once no process holds it, when {@code uid} means nothing
 */
public record TcpSocket(InetSocketAddress local, InetSocketAddress remote, boolean listens, long uid, long inode) {
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    private static final String LISTENING = "0A";

    public static boolean canBeListed() {
        return Files.isReadable(TABLES.get(0));
    }

    public static List<TcpSocket> all() throws IOException {
        List<TcpSocket> sockets = new ArrayList<>();
        for (Path table : TABLES) {
            List<String> rows = Files.exists(table) ? Files.readAllLines(table) : List.of();
            for (String row : rows.subList(Math.min(1, rows.size()), rows.size())) {
                String[] fields = row.strip().split(" +", -1);
                sockets.add(new TcpSocket(
                        address(fields[1]),
                        address(fields[2]),
                        fields[3].equals(LISTENING),
                        Long.parseLong(fields[7]),
                        Long.parseLong(fields[9])));
            }
        }
        return sockets;
    }

    /** The same for two processes just if they share a loopback; empty where the system does not say. */
    public static String network() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip()
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/net"));
        } catch (IOException notLinux) {
            return "";
        }
    }

    /** The kernel prints an address as words of four bytes, each in the machine's own order. */
    private static InetSocketAddress address(String text) throws IOException {
        int colon = text.indexOf(':');
        ByteBuffer bytes = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at < colon; at += 8) {
            bytes.putInt(Integer.parseUnsignedInt(text.substring(at, at + 8), 16));
        }
        return new InetSocketAddress(
                InetAddress.getByAddress(bytes.array()), Integer.parseInt(text.substring(colon + 1), 16));
    }
}
