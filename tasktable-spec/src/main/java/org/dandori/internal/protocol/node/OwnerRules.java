package org.dandori.internal.protocol.node;

import org.jspecify.annotations.Nullable;

/**
 * When a node yields to its owner. A null is inherited: by a node from its group, and from {@link #DEFAULTS}.
 *
 * @param maxLoad CPUs of foreign use at which tasks freeze; 0 for no limit
 * @param minFreeMemory free bytes below which tasks leave; 0 for no limit
 * @param activity whether someone at the keyboard freezes tasks
 * @param resumeAfter quiet seconds before tasks thaw
 * @param moveAfter seconds that the owner must stay before frozen tasks are moved
 * @param hours when tasks may run, on the node's clock, such as "18:00-08:00"; empty for always
 * @param battery whether running on a battery freezes tasks. It stays null where nobody has set it, and then only a node
 *     that has an owner yields
 */
public record OwnerRules(
        @Nullable Double maxLoad,
        @Nullable Long minFreeMemory,
        @Nullable Boolean activity,
        @Nullable Double resumeAfter,
        @Nullable Double moveAfter,
        @Nullable String hours,
        @Nullable Boolean battery) {
    public static final OwnerRules INHERITED = new OwnerRules(null, null, null, null, null, null);
    public static final OwnerRules DEFAULTS = new OwnerRules(0.5, 256L << 20, true, 60.0, 60.0, "");

    /** With nothing said of the battery. */
    public OwnerRules(
            @Nullable Double maxLoad,
            @Nullable Long minFreeMemory,
            @Nullable Boolean activity,
            @Nullable Double resumeAfter,
            @Nullable Double moveAfter,
            @Nullable String hours) {
        this(maxLoad, minFreeMemory, activity, resumeAfter, moveAfter, hours, null);
    }

    /** These rules, with the gaps filled from {@code base}. */
    public OwnerRules over(OwnerRules base) {
        return new OwnerRules(
                maxLoad != null ? maxLoad : base.maxLoad,
                minFreeMemory != null ? minFreeMemory : base.minFreeMemory,
                activity != null ? activity : base.activity,
                resumeAfter != null ? resumeAfter : base.resumeAfter,
                moveAfter != null ? moveAfter : base.moveAfter,
                hours != null ? hours : base.hours,
                battery != null ? battery : base.battery);
    }
}
