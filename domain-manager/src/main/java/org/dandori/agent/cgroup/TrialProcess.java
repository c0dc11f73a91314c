package org.dandori.agent.cgroup;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An idle process that is put into cgroups as a task would be. A group that can be made may still admit nobody. */
final class TrialProcess implements AutoCloseable {
    private final Map<CgroupFolder, Boolean> entered = new HashMap<>();
    private @Nullable Process process;

    /** Whether a new group below the parent takes both the process and the setting. */
    boolean accepts(CgroupFolder parent, String file, Object value) {
        CgroupFolder group = parent.child(ProcessHandle.current().pid() + "-trial");
        return entered.computeIfAbsent(group, this::enter) && group.write(file, value);
    }

    private boolean enter(CgroupFolder group) {
        try {
            if (process == null) {
                // It waits for input, so it ends with the agent at the latest.
                process = new ProcessBuilder("/bin/sh").start();
            }
            return group.make() && group.write("cgroup.procs", process.pid());
        } catch (IOException cannotStart) {
            return false;
        }
    }

    @Override
    public void close() {
        try {
            if (process != null) {
                process.destroyForcibly().waitFor(10, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        entered.keySet().forEach(CgroupFolder::remove);
    }
}
