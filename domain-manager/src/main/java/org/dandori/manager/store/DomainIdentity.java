package org.dandori.manager.store;

import org.dandori.internal.json.WireName;

/**
 * Which domain a store is. Stored, so add fields and rename none.
 *
 * @param epoch grows at each restore
 * @param founder the user whose account runs the manager
 * @param moves how often it has moved within the epoch
 */
@WireName("identity")
public record DomainIdentity(String domain, long epoch, String founder, int moves) {
    public DomainIdentity(String domain, long epoch, String founder) {
        this(domain, epoch, founder, 0);
    }
}
