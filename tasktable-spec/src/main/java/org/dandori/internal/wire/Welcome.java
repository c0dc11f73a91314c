package org.dandori.internal.wire;

import java.util.List;
import org.dandori.internal.json.Ability;

/**
 * The manager's answer to a {@link Hello} that it accepts.
 *
 * @param domain the domain's id, which never changes
 * @param epoch grows each time the domain is restored from a backup
 * @param user who the caller is; for a node, who invited it; for a task, whose it is
 * @param node the caller's node, if it is a node or a task
 * @param abilities the manager's, as the words of {@link Ability}
 */
public record Welcome(
        String domain, long epoch, String user, boolean admin, String node, String product, List<String> abilities) {
    /** From a manager of this build. */
    public Welcome(String domain, long epoch, String user, boolean admin, String node, String product) {
        this(domain, epoch, user, admin, node, product, Ability.OF_THIS_BUILD);
    }
}
