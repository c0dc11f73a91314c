package org.dandori.agent.owner.desktop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.dandori.agent.owner.desktop.DisplaySocket.buffer;
import static org.dandori.agent.owner.desktop.DisplaySocket.padded;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * A Wayland compositor's idle notifications, as KDE and Sway offer them. A compositor does not say how long it has been
 * idle, but tells when input pauses and when it begins again.
 */
final class WaylandIdle implements IdleSource {
    private static final String STANDARD = "ext_idle_notifier_v1";
    private static final String FORERUNNER = "org_kde_kwin_idle";
    private static final int PAUSE_MILLIS = 1000;

    // The objects, numbered in the order in which they are made.
    private static final int DISPLAY = 1;
    private static final int REGISTRY = 2;
    private static final int END_OF_LIST = 3;
    private static final int SEAT = 4;
    private static final int NOTIFIER = 5;
    private static final int NOTIFICATION = 6;

    private static final int SYNC = 0;
    private static final int GET_REGISTRY = 1;
    private static final int BIND = 0;
    private static final int GET_IDLE_TIMEOUT = 0;
    private static final int GET_IDLE_NOTIFICATION = 1;
    private static final int GET_INPUT_IDLE_NOTIFICATION = 2;
    private static final int GLOBAL_EVENT = 0;
    private static final int RESUMED_EVENT = 1;

    private record Event(int object, int code, ByteBuffer arguments) {}

    /** Something that the compositor offers. */
    private record Global(String kind, int number, int version) {}

    private final DisplaySocket socket;
    private final long connectedNanos = System.nanoTime();
    private boolean paused;

    private WaylandIdle(DisplaySocket socket) throws IOException {
        this.socket = socket;
        Map<String, Global> globals = globals();
        Global seat = globals.get("wl_seat");
        Global notifier = globals.getOrDefault(STANDARD, globals.get(FORERUNNER));
        if (seat == null || notifier == null) {
            throw new IOException("the compositor does not tell of idleness");
        }
        int version = Math.min(2, notifier.version());
        bind(seat, 1, SEAT);
        bind(notifier, version, NOTIFIER);
        if (notifier.kind().equals(STANDARD)) {
            // The first version also takes a program that keeps the screen awake for activity.
            int request = version == 1 ? GET_IDLE_NOTIFICATION : GET_INPUT_IDLE_NOTIFICATION;
            send(NOTIFIER, request, NOTIFICATION, PAUSE_MILLIS, SEAT);
        } else {
            send(NOTIFIER, GET_IDLE_TIMEOUT, NOTIFICATION, SEAT, PAUSE_MILLIS);
        }
    }

    static WaylandIdle connect(Path address) throws IOException {
        return DisplaySocket.open(address, WaylandIdle::new);
    }

    private Map<String, Global> globals() throws IOException {
        send(DISPLAY, GET_REGISTRY, REGISTRY);
        send(DISPLAY, SYNC, END_OF_LIST);
        Map<String, Global> globals = new HashMap<>();
        for (Event event = receive(); event.object() != END_OF_LIST; event = receive()) {
            if (event.object() == REGISTRY && event.code() == GLOBAL_EVENT) {
                ByteBuffer arguments = event.arguments();
                int length = arguments.getInt(4);
                String kind = UTF_8.decode(arguments.slice(8, length - 1)).toString();
                globals.putIfAbsent(kind, new Global(kind, arguments.getInt(0), arguments.getInt(8 + padded(length))));
            }
        }
        return globals;
    }

    private void bind(Global global, int version, int object) throws IOException {
        byte[] kind = (global.kind() + "\0").getBytes(UTF_8);
        socket.send(message(REGISTRY, BIND, 16 + padded(kind.length))
                .putInt(global.number())
                .putInt(kind.length)
                .put(kind)
                .position(16 + padded(kind.length))
                .putInt(version)
                .putInt(object));
    }

    private void send(int object, int request, int... arguments) throws IOException {
        ByteBuffer message = message(object, request, 4 * arguments.length);
        message.asIntBuffer().put(arguments);
        socket.send(message);
    }

    private static ByteBuffer message(int object, int request, int bodyBytes) {
        return buffer(8 + bodyBytes).putInt(object).putInt(((8 + bodyBytes) << 16) | request);
    }

    private Event receive() throws IOException {
        ByteBuffer head = socket.receive(8);
        int sizeAndCode = head.getInt(4);
        return new Event(head.getInt(0), sizeAndCode & 0xffff, socket.receive(Math.max(0, (sizeAndCode >>> 16) - 8)));
    }

    @Override
    public long idleMillis() throws IOException {
        boolean resumed = false;
        while (socket.hasNews()) {
            Event event = receive();
            if (event.object() == NOTIFICATION) {
                paused = event.code() != RESUMED_EVENT;
                resumed |= !paused;
            }
        }
        // An idle desktop says so only after the pause has passed once.
        boolean neverPauses = !paused && System.nanoTime() - connectedNanos > 2_000_000L * PAUSE_MILLIS;
        return resumed || neverPauses ? 0 : Long.MAX_VALUE;
    }

    @Override
    public String name() {
        return "Wayland";
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
