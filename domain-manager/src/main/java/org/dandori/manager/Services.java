package org.dandori.manager;

import java.util.ArrayList;
import java.util.List;
import org.dandori.manager.server.Service;

/** The services of a whole manager. */
public final class Services {
    private Services() {}

    public static List<Service> all() {
        List<Service> services = new ArrayList<>();
        return services;
    }
}
