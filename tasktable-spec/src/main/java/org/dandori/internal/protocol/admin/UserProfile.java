package org.dandori.internal.protocol.admin;

import org.jspecify.annotations.Nullable;

/**
 * What an admin has set for a user. A null limit is no limit.
 *
 * @param account the Unix account for nodes that run each task under its own user
 * @param priority larger wins
 * @param team empty for none
 */
public record UserProfile(
        String name,
        String account,
        boolean admin,
        int priority,
        @Nullable Integer maxCpus,
        @Nullable Long maxMemory,
        @Nullable Integer maxGpus,
        String team,
        @Nullable Long maxDisk) {
    public UserProfile(
            String name,
            String account,
            boolean admin,
            int priority,
            @Nullable Integer maxCpus,
            @Nullable Long maxMemory,
            @Nullable Integer maxGpus) {
        this(name, account, admin, priority, maxCpus, maxMemory, maxGpus, "", null);
    }

    public Quota quota() {
        return new Quota(maxCpus, maxMemory, maxGpus, maxDisk);
    }

    public UserProfile withName(String other) {
        return new UserProfile(other, account, admin, priority, maxCpus, maxMemory, maxGpus, team, maxDisk);
    }

    public UserProfile withTeam(String other) {
        return new UserProfile(name, account, admin, priority, maxCpus, maxMemory, maxGpus, other, maxDisk);
    }

    public static UserProfile plain(String name, boolean admin) {
        return new UserProfile(name, name, admin, 0, null, null, null);
    }
}
