package org.dandori.agent.slurm;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.Host;
import org.dandori.agent.parallel.JobAccess;
import org.dandori.agent.parallel.MpiSettings;
import org.dandori.agent.parallel.TaskTools;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.internal.command.Shells;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Utf8;
import org.jspecify.annotations.Nullable;

/** The files that a node keeps for Slurm jobs: Slurm's commands, and the copies of scripts that are running. */
final class SlurmTools {
    private static final String OWN_STARTUP = SlurmVariables.PREFIX + "BASH_ENV";

    /** Bash reads it after the profiles of a login, which set PATH afresh. */
    private static final String AFTER_LOGIN = """
            PATH=$%1$s:$PATH
            if [ -n "$%2$s" ]; then BASH_ENV=$%2$s; . "$BASH_ENV"; else unset BASH_ENV; fi
            """.formatted(SlurmVariables.TOOLS, OWN_STARTUP);

    /** What Open MPI calls in place of ssh. PMI_PORT makes a program of MPICH's fail, and not run as separate copies. */
    private static final String MPI_LOGIN = """
            #!/bin/sh
            node=$1
            shift
            export PMI_PORT=this_program_was_built_with_another_MPI_than_its_mpirun
            exec "$%s/srun" --job-name=mpirun --mpi=none --input=none --nodelist="$node" --nodes=1 --ntasks=1 \\
                --ntasks-per-node=1 /bin/sh -c "$*"
            """.formatted(SlurmVariables.TOOLS);

    private final Host host;
    private @Nullable Path installed;

    SlurmTools(Host host) {
        this.host = host;
    }

    Path programs() throws IOException {
        return folder().resolve("bin");
    }

    /** Open MPI looks for srun in its own folder first, where that of a real Slurm may lie. */
    void avoidRealSrun(Assignment run, Map<String, String> variables) throws IOException {
        String folders = variables.get("PATH") + ":" + ProgramSearch.DEFAULT_PATH;
        if (run.asUser(() -> Stream.of(folders.split(":"))
                .anyMatch(folder -> new File(folder, "srun").exists() && new File(folder, "mpirun").exists()))) {
            MpiSettings.logInWith(programs().resolve(MpiSettings.LOGIN), variables);
        }
    }

    Path dandori() {
        return JobAccess.command(host);
    }

    void outlastLogin(Map<String, String> variables) throws IOException {
        variables.put(OWN_STARTUP, variables.getOrDefault("BASH_ENV", ""));
        variables.put("BASH_ENV", folder().resolve("after-login").toString());
    }

    /** Only the task's account can read it. */
    Path copy(Assignment run, String script) throws IOException {
        Path file = copyOf(folder(), run);
        Files.deleteIfExists(file);
        Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Files.write(file, Utf8.encode(script));
        Account account = run.account();
        if (account != null) {
            account.give(file);
        }
        return file;
    }

    void deleteCopy(Assignment run) {
        try {
            Files.deleteIfExists(copyOf(folder(), run));
        } catch (IOException stuck) {
            // It goes at the agent's next start.
        }
    }

    private static Path copyOf(Path folder, Assignment run) {
        return folder.resolve("scripts").resolve("slurm_script-" + run.start().run());
    }

    private synchronized Path folder() throws IOException {
        if (installed == null) {
            Path folder = host.folder("slurm");
            if (!host.hasTakenOver()) {
                Disk.deleteTree(folder.resolve("scripts"));
            }
            Disk.setMode(Files.createDirectories(folder.resolve("scripts")), 0711);
            Disk.setMode(Files.createDirectories(folder.resolve("bin")), 0755);
            for (String name : SlurmVariables.COMMANDS) {
                String text = "#!" + String.join(" ", Shells.keepingFunctions()) + "\n"
                        + (name.equals("srun") ? SlurmVariables.BEFORE_SRUN : "")
                        + "exec " + ShellWords.quote(dandori().toString()) + " " + name + " \"$@\"\n";
                TaskTools.writeProgram(folder.resolve("bin").resolve(name), text);
            }
            TaskTools.writeProgram(folder.resolve("bin").resolve(MpiSettings.LOGIN), MPI_LOGIN);
            TaskTools.writeProgram(folder.resolve("after-login"), AFTER_LOGIN);
            installed = folder;
        }
        return installed;
    }
}
