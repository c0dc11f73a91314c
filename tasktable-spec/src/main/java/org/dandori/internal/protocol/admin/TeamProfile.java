package org.dandori.internal.protocol.admin;

/**
 * What an admin has set for a team. Each member's {@link UserProfile} names it.
 *
 * @param share its weight against other teams. A user without a team weighs 1
 * @param quota for all its members together
 */
public record TeamProfile(String name, double share, Quota quota) {}
