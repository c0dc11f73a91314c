package org.dandori.agent.systemd;

import java.io.IOException;
import java.util.List;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.cgroup.Delegation;
import org.dandori.agent.process.SystemPrograms;

/**
 * The slice that agents run in, with their tasks. Root's is a top-level one, so its weight counts against all other
 * programs. An account's own counts only against that account's desktop.
 */
public final class AgentSlice {
    static final String NAME = "dandori.slice";

    /** Of an ordinary 100. */
    static final int LOWEST_WEIGHT = 1;

    private AgentSlice() {}

    /**
     * Moves an agent that was started by hand into a scope; a service is in the slice already. The weight is set here
     * and in no unit file, because only the agent knows whether its machine has an owner.
     */
    public static void enter(boolean hasOwner) throws IOException {
        if (!Login.runsSystemd()) {
            return;
        }
        List<Login.Property> properties = hasOwner ? List.of(new Login.Property("Slice", "s", NAME)) : List.of();
        Login.ofThisProcess()
                .filter(Login::isWorthLeaving)
                .ifPresent(login -> login.moveToScope(ProcessHandle.current().pid(), "agent", properties));
        Login.unitGroup(CgroupFolder.own())
                .map(own -> Delegation.around(own).group().parent())
                .filter(slice -> slice.name().equals(NAME))
                .ifPresent(slice -> SystemPrograms.output(
                        "systemctl",
                        slice.path().contains("/user@") ? "--user" : "--system",
                        "--no-ask-password",
                        "--runtime",
                        "set-property",
                        NAME,
                        "CPUWeight=" + (hasOwner ? LOWEST_WEIGHT : 100)));
    }
}
