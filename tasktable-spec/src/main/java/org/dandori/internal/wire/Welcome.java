package org.dandori.internal.wire;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.jspecify.annotations.Nullable;

/**
 * The manager's answer to a {@link Hello} that it accepts.
 *
 * @param domain the domain's id, which never changes
 * @param epoch grows each time the domain is restored from a backup
 * @param user who the caller is; for a node, who invited it; for a task, whose it is
 * @param node the caller's node, if it is a node or a task
 * @param abilities the manager's, as the words of {@link Ability}
 * @param term null from the first release, and in a domain that has never moved or been restored
 * @param pin that of the manager's key, to be trusted alone from now on; empty if it has only ever had one
 */
public record Welcome(
        String domain,
        long epoch,
        String user,
        boolean admin,
        String node,
        String product,
        List<String> abilities,
        @Nullable ManagerTerm term,
        String pin) {
    /** From a manager of this build. */
    public Welcome(String domain, long epoch, String user, boolean admin, String node, String product) {
        this(domain, epoch, user, admin, node, product, Ability.OF_THIS_BUILD, null, "");
    }

    public Welcome from(@Nullable ManagerTerm manager, String itsPin) {
        return new Welcome(domain, epoch, user, admin, node, product, abilities, manager, itsPin);
    }
}
