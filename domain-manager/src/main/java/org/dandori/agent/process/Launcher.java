package org.dandori.agent.process;

import com.sun.jna.Platform;
import java.io.IOException;
import java.util.List;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.cgroup.Enforcement;
import org.dandori.agent.handover.Notes;

/** Starts process trees in the way that suits the system. */
public interface Launcher extends AutoCloseable {
    /**
     * The best launcher here.
     *
     * @param name tells this agent's cgroups from those of others on the machine; the same in each of its lives
     * @param niceness 0 to 19; above 0, disk access has low priority too
     * @param cpus how many CPUs all trees together stand for
     */
    static Launcher forThisMachine(String name, int niceness, int cpus) {
        return Platform.isLinux() && Platform.is64Bit()
                ? new SpawnLauncher(Cgroups.below(CgroupFolder.own(), name, niceness, cpus), niceness)
                : new PortableLauncher(niceness);
    }

    /** Loads the native code that starting a tree needs. */
    static void warmUp() {
        if (Platform.isLinux() && Platform.is64Bit()) {
            SpawnLauncher.spawner();
        }
    }

    /** Starts a tree. The calling thread may keep the tree's low priority, so use threads set aside for this. */
    ProcessTree start(Launch launch) throws LaunchException;

    /** A tree that the last build in this process started. */
    default ProcessTree takeOver(Launch launch, Notes notes) throws IOException {
        throw new IOException("processes cannot be taken over on this system");
    }

    /** How trees are controlled here, as a trial showed when this launcher was made. */
    Enforcement enforcement();

    /**
     * Ends the processes of an earlier life of this agent.
     *
     * @param markPrefix what their {@link Launch#MARK} starts with
     * @param identities their {@link ProcessTree#identity}
     */
    void endLeftovers(String markPrefix, List<String> identities);

    /** Housekeeping; call about once a second. */
    void tidy();

    /** The node has fallen idle: gives back the memory that it no longer needs. */
    default void rest() {}

    @Override
    void close();
}
