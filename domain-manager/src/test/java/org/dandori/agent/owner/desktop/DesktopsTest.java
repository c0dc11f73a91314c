package org.dandori.agent.owner.desktop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ConditionFactory;
import org.dandori.agent.process.Needed;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.agent.process.SystemPrograms;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DesktopsTest {
    private static final long HOUR_MICROS = 3_600_000_000L;

    @TempDir
    Path folder;

    private final List<Process> servers = new ArrayList<>();
    private final OwnDesktops desktops = new OwnDesktops();
    private String hints = "";

    @AfterEach
    void stopServers() {
        desktops.close();
        servers.forEach(Process::destroy);
        servers.forEach(server -> server.onExit().join());
    }

    private static ConditionFactory soon() {
        return await().pollInSameThread().atMost(Duration.ofSeconds(40));
    }

    private Process serve(String... words) throws IOException {
        Process server =
                new ProcessBuilder(words).redirectError(Redirect.DISCARD).start();
        servers.add(server);
        return server;
    }

    private static Optional<String> run(String... words) {
        return SystemPrograms.output(words);
    }

    /** A bus of the test's own, and its address. */
    private String bus() throws IOException {
        Needed.tool(Files.isDirectory(Path.of("/usr/lib/python3/dist-packages/dbusmock")), "python3-dbusmock");
        return serve("dbus-daemon", "--session", "--print-address", "--address=unix:path=" + folder.resolve("bus"))
                .inputReader()
                .readLine();
    }

    @Test
    @Tag("system")
    void anXServerTellsOfItsInputToWhoeverHasItsCookie() throws IOException {
        Needed.tool(ProgramSearch.helper("Xvfb") != null && ProgramSearch.helper("xdotool") != null, "Xvfb, xdotool");
        String cookie = "0123456789abcdef0123456789abcdef";
        String serverFile = folder.resolve("server").toString();
        String file = folder.resolve("client").toString();
        run("xauth", "-f", serverFile, "add", ":0", ".", cookie);
        Process server = serve("Xvfb", "-displayfd", "1", "-auth", serverFile, "-noreset", "-screen", "0", "64x64x8");
        String display = ":" + server.inputReader().readLine();
        List<Map<String, String>> programs = List.of(Map.of("DISPLAY", display + ".0", "XAUTHORITY", file));

        run("xauth", "-f", file, "add", "elsewhere/unix" + display, ".", "ff".repeat(16));
        desktops.discover(programs);
        assertThat(desktops.names()).isEmpty();

        run("xauth", "-f", file, "add", display, ".", cookie);
        desktops.discover(programs);
        assertThat(desktops.names()).containsExactly("X11");
        soon().until(() -> desktops.idleMillis() > 500);
        long typed = System.currentTimeMillis();
        run("env", "DISPLAY=" + display, "XAUTHORITY=" + file, "xdotool", "key", "a");
        long idle = desktops.idleMillis();
        assertThat(idle).isLessThanOrEqualTo(System.currentTimeMillis() - typed + 10);

        server.destroy();
        soon().until(() -> desktops.idleMillis() == Long.MAX_VALUE);
        assertThat(desktops.names()).isEmpty();
    }

    @Test
    @Tag("system")
    void gnomeIsAskedOnTheSessionsBus() throws IOException {
        String bus = bus();
        String name = "org.gnome.Mutter.IdleMonitor";
        String object = "/org/gnome/Mutter/IdleMonitor/Core";
        serve("env", "DBUS_SESSION_BUS_ADDRESS=" + bus, "/usr/bin/python3", "-m", "dbusmock", name, object, name);
        soon().until(() -> run(
                        "busctl",
                        "--address=" + bus,
                        "call",
                        name,
                        object,
                        "org.freedesktop.DBus.Mock",
                        "AddMethod",
                        "sssss",
                        "",
                        "GetIdletime",
                        "",
                        "t",
                        "ret = 4321")
                .isPresent());
        desktops.discover(List.of(Map.of(
                "WAYLAND_DISPLAY",
                "wayland-0",
                "XDG_RUNTIME_DIR",
                folder.toString(),
                "DBUS_SESSION_BUS_ADDRESS",
                bus)));
        assertThat(desktops.idleMillis()).isEqualTo(4321);
        assertThat(desktops.names()).containsExactly("GNOME");
    }

    @Test
    void aCompositorIsAskedForNotificationsOfInput() throws Exception {
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            Path address = folder.resolve("wayland-1");
            server.bind(UnixDomainSocketAddress.of(address));
            CompletableFuture<Void> found = CompletableFuture.runAsync(
                    () -> desktops.discover(List.of(Map.of("WAYLAND_DISPLAY", address.toString()))));
            try (SocketChannel client = server.accept()) {
                offer(client, 7, "wl_seat", 8);
                offer(client, 9, "ext_idle_notifier_v1", 2);
                client.write(DisplaySocket.buffer(12).putInt(3).putInt(12 << 16).clear());
                found.join();
                ByteBuffer requests = DisplaySocket.buffer(1000);
                client.read(requests);
                int[] last = new int[5];
                requests.position(requests.position() - 20).asIntBuffer().get(last);
                assertThat(last).containsExactly(5, (20 << 16) | 2, 6, 1000, 4);

                notify(client, 0);
                assertThat(desktops.idleMillis()).isEqualTo(Long.MAX_VALUE);
                notify(client, 1);
                notify(client, 0);
                assertThat(desktops.idleMillis()).isZero();
                assertThat(desktops.idleMillis()).isEqualTo(Long.MAX_VALUE);
                assertThat(desktops.names()).containsExactly("Wayland");
            }
        }
    }

    private static void offer(SocketChannel client, int number, String kind, int version) throws IOException {
        int size = 20 + DisplaySocket.padded(kind.length() + 1);
        ByteBuffer event =
                DisplaySocket.buffer(size).putInt(2).putInt(size << 16).putInt(number);
        client.write(event.putInt(kind.length() + 1)
                .put(kind.getBytes(UTF_8))
                .putInt(size - 4, version)
                .clear());
    }

    private static void notify(SocketChannel client, int event) throws IOException {
        client.write(DisplaySocket.buffer(8).putInt(6).putInt((8 << 16) | event).clear());
    }

    @Test
    void aForwardedDisplayIsNoDesktopHere() {
        assertThat(DesktopAddress.of(Map.of("DISPLAY", "localhost:10.0"))).isEmpty();
    }

    @Test
    void aSessionIsInUseUntilItIsIdleOrLockedOrHasBeenSilentForHalfADay() {
        String shown = """
                Id=c1\nName=Debian-gdm\nType=wayland\nClass=greeter\nActive=yes\nIdleHint=no

                Id=4\nName=bob\nType=tty\nClass=user\nActive=yes\nIdleHint=no

                Id=2\nName=ann\nType=wayland\nClass=user\nActive=yes\nTimestampMonotonic=5000000
                """;
        Logind logind = new Logind(
                folder, words -> Optional.of(words.contains("list-sessions") ? "c1 1\n 4 1\n 2 1\n" : shown + hints));
        assertThat(logind.sessions(HOUR_MICROS)).containsExactly(new Logind.Session("ann", false, true));
        assertThat(logind.sessions(13 * HOUR_MICROS).get(0).inUse()).isFalse();
        for (String unused : List.of("IdleHint=yes", "LockedHint=yes", "Active=no", "State=closing")) {
            hints = unused;
            assertThat(logind.sessions(14 * HOUR_MICROS).get(0).inUse())
                    .as(unused)
                    .isFalse();
        }
        hints = "";
        assertThat(logind.sessions(15 * HOUR_MICROS).get(0).inUse()).isTrue();
    }
}
