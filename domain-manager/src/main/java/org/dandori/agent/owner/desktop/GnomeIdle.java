package org.dandori.agent.owner.desktop;

import java.io.IOException;
import org.dandori.agent.process.SystemPrograms;

/** GNOME's idle time. Its compositor, Mutter, tells that on the session's bus and not over Wayland. */
record GnomeIdle(String bus) implements IdleSource {
    private static final String MONITOR = "org.gnome.Mutter.IdleMonitor";

    @Override
    public long idleMillis() throws IOException {
        String answer = SystemPrograms.output(
                        "busctl",
                        "--address=" + bus,
                        "--auto-start=no",
                        "--timeout=3",
                        "call",
                        MONITOR,
                        "/org/gnome/Mutter/IdleMonitor/Core",
                        MONITOR,
                        "GetIdletime")
                .orElse("")
                .strip();
        if (!answer.matches("t [0-9]{1,18}")) {
            throw new IOException("GNOME does not answer on " + bus);
        }
        return Long.parseLong(answer.substring(2));
    }

    @Override
    public String name() {
        return "GNOME";
    }

    @Override
    public void close() {}
}
