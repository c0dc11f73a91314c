package org.dandori.agent.owner.desktop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.dandori.agent.owner.desktop.DisplaySocket.buffer;
import static org.dandori.agent.owner.desktop.DisplaySocket.padded;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An X server's idle time, from its screen saver extension. The protocol is spoken here because Xlib ends the whole
 * process when its server goes away, as it does at every logout.
 */
final class X11Idle implements IdleSource {
    private static final String COOKIE = "MIT-MAGIC-COOKIE-1";
    private static final String EXTENSION = "MIT-SCREEN-SAVER";
    private static final short PROTOCOL_VERSION = 11;
    private static final byte QUERY_EXTENSION = 98;
    private static final byte QUERY_INFO = 1;
    private static final byte ERROR = 0;
    private static final byte SUCCESS = 1;

    private final DisplaySocket socket;
    private final int rootWindow;
    private final byte extension;

    private X11Idle(DisplaySocket socket, byte[] cookie) throws IOException {
        this.socket = socket;
        rootWindow = setUp(cookie);
        byte[] name = EXTENSION.getBytes(ISO_8859_1);
        ByteBuffer request = request(QUERY_EXTENSION, (byte) 0, 4 + padded(name.length));
        ByteBuffer reply = ask(request.putShort((short) name.length).put(8, name));
        if (reply.get(8) == 0) {
            throw new IOException("the X server lacks " + EXTENSION);
        }
        extension = reply.get(9);
    }

    /** @param authority the file of cookies. In a home on NFS it has other machines' too, so each is tried in turn */
    static X11Idle connect(String display, Path authority) throws IOException {
        Path address = Path.of("/tmp/.X11-unix/X" + display);
        for (byte[] cookie : cookies(display, authority)) {
            try {
                return DisplaySocket.open(address, socket -> new X11Idle(socket, cookie));
            } catch (IOException refused) {
                // The next may be the right one.
            }
        }
        // Many display managers let the account in without a cookie.
        return DisplaySocket.open(address, socket -> new X11Idle(socket, new byte[0]));
    }

    private static List<byte[]> cookies(String display, Path authority) {
        List<byte[]> cookies = new ArrayList<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(authority)))) {
            while (in.available() > 0) {
                // An entry is a family, a host, a display's number, a method, and the secret.
                in.readShort();
                field(in);
                String number = new String(field(in), ISO_8859_1);
                String method = new String(field(in), ISO_8859_1);
                byte[] secret = field(in);
                if (method.equals(COOKIE) && (number.isEmpty() || number.equals(display))) {
                    cookies.add(secret);
                }
            }
        } catch (IOException missingOrCutShort) {
            // Those that were read are still worth trying.
        }
        return cookies;
    }

    private static byte[] field(DataInputStream in) throws IOException {
        return in.readNBytes(in.readUnsignedShort());
    }

    /** Returns the first screen's root window. */
    private int setUp(byte[] cookie) throws IOException {
        byte[] method = (cookie.length == 0 ? "" : COOKIE).getBytes(ISO_8859_1);
        socket.send(buffer(12 + padded(method.length) + padded(cookie.length))
                .put(0, (byte) (ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN) ? 'l' : 'B'))
                .putShort(2, PROTOCOL_VERSION)
                .putShort(6, (short) method.length)
                .putShort(8, (short) cookie.length)
                .put(12, method)
                .put(12 + padded(method.length), cookie));
        ByteBuffer head = socket.receive(8);
        if (head.get(0) != SUCCESS) {
            throw new IOException("the X server refuses this account");
        }
        ByteBuffer server = socket.receive(4 * Short.toUnsignedInt(head.getShort(6)));
        int vendorBytes = padded(Short.toUnsignedInt(server.getShort(16)));
        int formatBytes = 8 * Byte.toUnsignedInt(server.get(21));
        return server.getInt(32 + vendorBytes + formatBytes);
    }

    private static ByteBuffer request(byte major, byte minor, int bodyBytes) {
        return buffer(4 + bodyBytes).put(major).put(minor).putShort((short) (1 + bodyBytes / 4));
    }

    /** Events, such as a change of the keyboard's layout, come unasked and are passed over. */
    private ByteBuffer ask(ByteBuffer request) throws IOException {
        socket.send(request);
        while (true) {
            ByteBuffer packet = socket.receive(32);
            if (packet.get(0) == SUCCESS) {
                return packet;
            }
            if (packet.get(0) == ERROR) {
                throw new IOException("the X server answers with error " + packet.get(1));
            }
        }
    }

    @Override
    public long idleMillis() throws IOException {
        return Integer.toUnsignedLong(
                ask(request(extension, QUERY_INFO, 4).putInt(rootWindow)).getInt(16));
    }

    @Override
    public String name() {
        return "X11";
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
