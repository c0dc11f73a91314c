package org.dandori.internal.wire;

/**
 * The manager's answer to a {@link Hello} that it accepts.
 *
 * @param domain the domain's id, which never changes
 * @param epoch grows each time the domain is restored from a backup
 * @param user who the caller is; for a node, who invited it; for a task, whose it is
 * @param node the caller's node, if it is a node or a task
 */
public record Welcome(String domain, long epoch, String user, boolean admin, String node, String product) {}
