package org.dandori.internal.protocol.node;

import org.jspecify.annotations.Nullable;

/**
 * A node's build, as users see it.
 *
 * @param id empty if its agent does not say, as the first release's do not
 * @param outdated it is known not to be the manager's
 * @param progress the upgrade in words; empty without one
 */
public record BuildStatus(String id, boolean outdated, Upgrade.@Nullable Stage stage, String progress) {
    public static final BuildStatus UNKNOWN = new BuildStatus("", false, null, "");
}
