package org.dandori.manager.core;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Inventory;

/** Made-up machines. */
public final class Inventories {
    private Inventories() {}

    /** A dedicated machine that runs everyone's tasks. */
    public static Inventory plain(int cpus, long memory, int gpus, double speed, String group) {
        return made(cpus, memory, gpus, speed, group, false, Accept.EVERYONE_AS_ME);
    }

    /** A machine that runs the tasks of nobody but whoever added it. */
    static Inventory personal(int cpus) {
        return made(cpus, 8, 0, 1, "", false, Accept.INVITER);
    }

    /** @param local its agent is in the manager's process */
    static Inventory dedicated(boolean local) {
        return made(1, 8, 0, 1, "", local, Accept.EVERYONE_AS_ME);
    }

    private static Inventory made(
            int cpus, long memory, int gpus, double speed, String group, boolean local, Accept accept) {
        return new Inventory(
                "",
                "x86_64",
                "linux",
                cpus,
                memory,
                gpus,
                speed,
                group,
                List.of(),
                accept,
                true,
                local,
                true,
                "",
                List.of(),
                "",
                Ability.OF_THIS_BUILD,
                List.of(),
                "",
                null);
    }

    /** The same machine, with an agent that lists these abilities. The first release's lists none. */
    public static Inventory listing(List<String> abilities, Inventory of) {
        return new Inventory(
                of.host(),
                of.arch(),
                of.os(),
                of.cpus(),
                of.memory(),
                of.gpus(),
                of.speed(),
                of.group(),
                of.labels(),
                of.accept(),
                of.dedicated(),
                of.local(),
                of.snapshots(),
                of.enforcement(),
                of.addresses(),
                of.version(),
                abilities,
                of.gpuDevices(),
                of.gpuProblem(),
                of.containers());
    }
}
