package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Path;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;

/**
 * How this host last ran the account's domain. The manager remembers its own settings, such as its address.
 *
 * @param open it was opened to the network
 * @param noLocalNode this machine runs no tasks
 * @param foreground someone, or a service manager, ran it in the foreground
 */
public record DomainSettings(boolean open, boolean noLocalNode, boolean foreground) {
    public static final DomainSettings PRIVATE = new DomainSettings(false, false, false);

    public static DomainSettings read(Home home) throws IOException {
        return PrivateFiles.read(file(home), DomainSettings.class).orElse(PRIVATE);
    }

    /** A domain that someone set up starts and stops when they say so, never in passing. */
    public boolean deliberate() {
        return open || noLocalNode || foreground;
    }

    public void write(Home home) throws IOException {
        if (!equals(read(home))) {
            PrivateFiles.write(file(home), this);
        }
    }

    private static Path file(Home home) {
        return home.local().resolve("domain-settings.json");
    }
}
