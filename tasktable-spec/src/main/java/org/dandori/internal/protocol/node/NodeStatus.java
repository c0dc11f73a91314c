package org.dandori.internal.protocol.node;

import java.util.List;
import org.dandori.internal.gpu.GpuStatus;
import org.jspecify.annotations.Nullable;

/**
 * A node as users see it.
 *
 * @param up whether its agent is connected
 * @param note why it takes no tasks, if it takes none
 * @param inviter the user who invited it
 * @param group with the admin's setting applied, like {@code labels} and {@code speed}
 * @param rules with nothing left to inherit
 * @param gpus one for each device; none from a manager of the first release
 * @param running what runs there; another user's job and task are left empty except for admins
 * @param ownedBy a user or a team; empty for nobody
 */
public record NodeStatus(
        String name,
        boolean up,
        Admission admission,
        String note,
        String inviter,
        Inventory inventory,
        String group,
        List<String> labels,
        double speed,
        OwnerRules rules,
        Sample sample,
        int usedCpus,
        long usedMemory,
        int usedGpus,
        double lastHeard,
        List<Running> running,
        List<GpuStatus> gpus,
        String ownedBy,
        @Nullable BuildStatus build) {
    /** A manager of the first release does not say. */
    public BuildStatus knownBuild() {
        return build == null ? BuildStatus.UNKNOWN : build;
    }
    /**
     * One run on the node.
     *
     * @param gpus the places of its devices
     */
    public record Running(String user, String job, String task, int cpus, boolean frozen, List<Integer> gpus) {}
}
