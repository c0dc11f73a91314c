package org.dandori.agent.owner.desktop;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a desktop can be asked. */
sealed interface DesktopAddress {
    /** A display with a host in its name is forwarded from another machine. */
    Pattern LOCAL_DISPLAY = Pattern.compile("(?:unix)?:([0-9]+)(?:\\.[0-9]+)?");

    IdleSource connect() throws IOException;

    /** The desktop that a program with these variables is shown on. */
    static Optional<DesktopAddress> of(Map<String, String> variables) {
        String wayland = variables.getOrDefault("WAYLAND_DISPLAY", "");
        // Under Wayland an X server sees only the input of the programs that use it.
        if (!wayland.isEmpty()) {
            return Optional.of(new Wayland(
                    Path.of(variables.getOrDefault("XDG_RUNTIME_DIR", "/")).resolve(wayland),
                    variables.getOrDefault("DBUS_SESSION_BUS_ADDRESS", "")));
        }
        Matcher display = LOCAL_DISPLAY.matcher(variables.getOrDefault("DISPLAY", ""));
        String authority = variables.getOrDefault("XAUTHORITY", variables.getOrDefault("HOME", "") + "/.Xauthority");
        return display.matches() ? Optional.of(new X11(display.group(1), Path.of(authority))) : Optional.empty();
    }

    record X11(String display, Path authority) implements DesktopAddress {
        @Override
        public IdleSource connect() throws IOException {
            return X11Idle.connect(display, authority);
        }
    }

    record Wayland(Path socket, String bus) implements DesktopAddress {
        @Override
        public IdleSource connect() throws IOException {
            try {
                return WaylandIdle.connect(socket);
            } catch (IOException notOffered) {
                if (!bus.startsWith("unix:")) {
                    throw notOffered;
                }
                return new GnomeIdle(bus);
            }
        }
    }
}
