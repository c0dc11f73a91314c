package org.dandori.remote.slurm;

import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.dandori.internal.wire.Client;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.install.Release;
import org.dandori.remote.install.ServiceFolder;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshException;

/** Puts the agent where a cluster's compute nodes find it: in the home that they share with the submitting host. */
public final class PoolSetup {
    private PoolSetup() {}

    /** Returns the folder for {@link Pool#folder}. */
    public static String install(Shell shell, Client client, String name, Release release, Consumer<String> progress)
            throws IOException {
        InstallTarget site = InstallTarget.survey(shell, false);
        // Compute nodes often have less installed than the host that submits to them.
        InstallTarget.Program program = site.upload(release, Release.Part.AGENT_WITH_JAVA, progress);
        ServiceFolder.Purpose purpose =
                new ServiceFolder.Purpose("slurm", client.welcome().domain(), name);
        ServiceFolder slot = site.claim(purpose, "slurm-" + name);
        slot.configureCommand(program, slot.agentOptions());
        return slot.file("");
    }

    /** Fails unless Slurm's commands are found with these variables. */
    public static void requireSlurm(Shell shell, Map<String, String> variables) throws IOException {
        if (shell.run(Slurm.exports(variables) + "command -v sbatch").exit() != 0) {
            throw new SshException(
                    "found no sbatch; name a host that has it, as in 'dandori node add --slurm LOGIN-HOST'");
        }
    }

    /** Those of a login shell there: clusters often put Slurm on the path in /etc/profile.d, which plain SSH skips. */
    public static Map<String, String> slurmVariables(Shell shell) throws IOException {
        Map<String, String> environment = new TreeMap<>();
        shell.run("if command -v bash; then bash -lc env; else env; fi")
                .output()
                .lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> environment.put(pair[0], pair[1]));
        return slurmVariables(environment);
    }

    /** What of a user's environment steers Slurm's commands, less what belongs to a job that they may be in. */
    public static Map<String, String> slurmVariables(Map<String, String> environment) {
        Map<String, String> variables = new TreeMap<>(environment);
        variables
                .keySet()
                .removeIf(name -> !name.matches(
                        "PATH|HOME|USER|LOGNAME|XDG_DATA_HOME|LD_LIBRARY_PATH|SLURM_CONF(_SERVER)?|SBATCH_\\w+"));
        return variables;
    }
}
