package org.dandori.agent.process;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.internal.command.ProcessSettings;
import org.jspecify.annotations.Nullable;

/**
 * A process to start.
 *
 * @param argv the program, found through the environment's PATH, and its arguments
 * @param environment every variable it gets; {@link #MARK} among them
 * @param folder where it starts
 * @param outputs existing files, opened for appending as descriptors 1, 2 and so on. A {@link Pty}'s device is its input too
 * @param account who it runs as; null for the agent's own account
 * @param limits what the whole tree may use
 * @param settings its umask and soft limits
 */
public record Launch(
        List<String> argv,
        Map<String, String> environment,
        Path folder,
        List<Path> outputs,
        @Nullable Account account,
        Limits limits,
        ProcessSettings settings) {
    /** A variable unique to each launch, by which a process that has left the tree is still recognised. */
    public static final String MARK = "DANDORI_RUN";

    Launch withArgv(List<String> other) {
        return new Launch(other, environment, folder, outputs, account, limits, settings);
    }

    public String mark() {
        return environment.getOrDefault(MARK, "");
    }

    /**
     * @param cpus its share of the CPUs when they are contended
     * @param capped whether it is held to {@code cpus} even when others are idle
     * @param memory bytes; 0 for no limit
     */
    public record Limits(int cpus, boolean capped, long memory) {
        /** A tree that uses exactly its CPUs, plus a helper thread now and then, should not be held back. */
        public static final double CPU_ALLOWANCE = 1.05;

        public static final Limits NONE = new Limits(1, false, 0);
    }
}
