package org.dandori.agent.systemd;

import java.io.File;
import java.util.Map;
import java.util.Optional;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.cgroup.CpuWeights;
import org.dandori.agent.cgroup.Delegation;
import org.dandori.agent.extension.Extension;
import org.dandori.internal.protocol.agent.ToAgent;

/**
 * Gives an agent's slice an ordinary weight until the manager first speaks, and so before any task runs. At the lowest
 * weight, an agent on a busy machine would take minutes to join.
 */
public final class HeadStart implements Extension {
    private final CgroupFolder slice;
    private volatile boolean ended;

    private HeadStart(CgroupFolder slice) {
        this.slice = slice;
    }

    /** Empty unless this agent is alone in the slice, as another's tasks would get the weight too. */
    public static Optional<HeadStart> begin(Map<String, CgroupFolder> own) {
        Optional<CgroupFolder> slice = Optional.ofNullable(own.getOrDefault("cpu", own.get("")))
                .map(group -> Delegation.around(group).group().parent())
                .filter(parent -> parent.name().equals(AgentSlice.NAME) && holdsOneUnit(parent));
        slice.ifPresent(found -> CpuWeights.set(found, 1));
        return slice.map(HeadStart::new);
    }

    private static boolean holdsOneUnit(CgroupFolder slice) {
        File[] units = new File(slice.path()).listFiles(File::isDirectory);
        return units != null && units.length == 1;
    }

    @Override
    public void receive(ToAgent message) {
        close();
    }

    @Override
    public void close() {
        if (!ended) {
            ended = true;
            CpuWeights.set(slice, AgentSlice.LOWEST_WEIGHT / 100.0);
        }
    }
}
