package org.dandori.agent.owner.desktop;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The desktops that are open under the agent's own account, which tell it the time of their last input. */
public final class OwnDesktops implements AutoCloseable {
    private final Map<DesktopAddress, IdleSource> connected = new HashMap<>();

    /**
     * Connects to those that are new. A service is not told where the desktop is, but the programs on it are.
     *
     * @param environments the variables of the account's programs
     */
    public void discover(List<Map<String, String>> environments) {
        Set<DesktopAddress> tried = new HashSet<>(connected.keySet());
        for (Map<String, String> variables : environments) {
            try {
                DesktopAddress address = DesktopAddress.of(variables).orElse(null);
                if (address != null && tried.add(address)) {
                    connected.put(address, address.connect());
                }
            } catch (IOException | InvalidPathException unusable) {
                // A program can outlive its desktop.
            }
        }
    }

    /** Since the last input at any of them; {@link Long#MAX_VALUE} if none is known. */
    public long idleMillis() {
        long least = Long.MAX_VALUE;
        for (DesktopAddress address : List.copyOf(connected.keySet())) {
            try {
                IdleSource source = connected.get(address);
                least = source == null ? least : Math.min(least, source.idleMillis());
            } catch (IOException loggedOut) {
                disconnect(address);
            }
        }
        return least;
    }

    /** The kinds of desktop that answered {@link #idleMillis}. */
    public List<String> names() {
        return connected.values().stream()
                .map(IdleSource::name)
                .distinct()
                .sorted()
                .toList();
    }

    private void disconnect(DesktopAddress address) {
        IdleSource source = connected.remove(address);
        try (source) {
            // Closing is all that is left to do.
        } catch (IOException gone) {
            // So it is closed.
        }
    }

    @Override
    public void close() {
        List.copyOf(connected.keySet()).forEach(this::disconnect);
    }
}
