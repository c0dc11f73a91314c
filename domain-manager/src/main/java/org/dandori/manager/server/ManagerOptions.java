package org.dandori.manager.server;

import java.util.List;
import org.dandori.internal.home.Home;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.manager.server.service.Service;

/**
 * @param founder the first admin's name; used only when the domain is new
 * @param listen as in a {@code Listen} request; empty for what it was last time
 * @param lease seconds; 0 for what it was last time
 */
public record ManagerOptions(Home home, String founder, String listen, double lease, List<Service> services) {
    /** A domain of this account's. */
    public static ManagerOptions of(Home home, List<Service> services) {
        return new ManagerOptions(home, PlainNames.tidy(System.getProperty("user.name")), "", 0, services);
    }

    public ManagerOptions withFounder(String name) {
        return new ManagerOptions(home, name, listen, lease, services);
    }

    public ManagerOptions withListen(String address) {
        return new ManagerOptions(home, founder, address, lease, services);
    }

    public ManagerOptions withLease(double seconds) {
        return new ManagerOptions(home, founder, listen, seconds, services);
    }
}
