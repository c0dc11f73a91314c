package org.dandori.cli.user;

import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.text.Sizes;
import org.jspecify.annotations.Nullable;

/** Writes what a user or a team has in use, with its limit, for a table. */
record QuotaCells(Quota quota) {
    private static final long NOTABLE_DISK = 100 << 20;

    String cpus(int used) {
        return used + limit(quota.maxCpus());
    }

    String memory(long used) {
        Long most = quota.maxMemory();
        return used == 0 && most == null ? "" : Sizes.format(used) + limit(most == null ? null : Sizes.format(most));
    }

    String disk(long used) {
        Long most = quota.maxDisk();
        return most == null && used < NOTABLE_DISK
                ? ""
                : Sizes.format(used) + limit(most == null ? null : Sizes.format(most));
    }

    String gpus(int used) {
        return used == 0 && quota.maxGpus() == null ? "" : used + limit(quota.maxGpus());
    }

    private static String limit(@Nullable Object most) {
        return most == null ? "" : "/" + most;
    }
}
