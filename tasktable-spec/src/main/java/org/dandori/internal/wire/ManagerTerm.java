package org.dandori.internal.wire;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Which of a domain's managers this is, and where. Each restore and each move makes a later one. Nodes and users keep
 * the latest that they have met, show it to any manager that they reach, and refuse an earlier one.
 *
 * @param epoch grows at each restore
 * @param moves how often the domain has moved within the epoch
 * @param proof what only a holder of the manager's key can make or check
 */
public record ManagerTerm(long epoch, int moves, String host, Endpoint endpoint, String proof) {
    private static final Comparator<ManagerTerm> ORDER =
            Comparator.comparingLong(ManagerTerm::epoch).thenComparingInt(ManagerTerm::moves);

    /** Null stands for the manager that founded the domain. */
    public boolean follows(@Nullable ManagerTerm other) {
        return other == null || ORDER.compare(this, other) > 0;
    }

    /** Whether the manager that gave this welcome has been replaced by this one. */
    public boolean replaces(Welcome welcome) {
        ManagerTerm its = welcome.term();
        // The first release tells its epoch alone.
        return its == null ? epoch > welcome.epoch() : follows(its);
    }

    public String place() {
        return endpoint.addresses().isEmpty()
                ? host
                : host + " (" + endpoint.addresses().get(0) + ")";
    }
}
