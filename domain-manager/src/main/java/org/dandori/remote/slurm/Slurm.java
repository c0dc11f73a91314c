package org.dandori.remote.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.wire.Invite;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.install.ServiceFolder;
import org.dandori.remote.login.LocalPrograms;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.Shell;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.login.SshException;
import org.jspecify.annotations.Nullable;

/** Slurm's own commands, run on this machine or on a login host. For one thread at a time. */
final class Slurm implements Cluster, AutoCloseable {
    // The invite is written by the shell itself, so that no command line holds it. Without GPUs granted, Slurm leaves
    // CUDA_VISIBLE_DEVICES unset, which would mean all of them.
    private static final String JOB = """
            #!/bin/sh
            DANDORI_HOME=$(mktemp -d "${SLURM_TMPDIR:-${TMPDIR:-/tmp}}/dandori.XXXXXX") || exit
            export DANDORI_HOME CUDA_VISIBLE_DEVICES="${CUDA_VISIBLE_DEVICES-}"
            trap 'rm -rf "$DANDORI_HOME"' EXIT
            trap : TERM
            echo %s >"$DANDORI_HOME/invite"
            megabytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * SLURM_CPUS_ON_NODE))}
            set -- --cpus "$SLURM_CPUS_ON_NODE"
            [ "$megabytes" = 0 ] || set -- "$@" --memory "${megabytes}M"
            /bin/sh %s agent --join-file "$DANDORI_HOME/invite" --name %s"$SLURM_JOB_ID" --dedicated %s "$@"
            """;

    private final Pool pool;
    private final String jobName;
    private final Path knownHosts;
    private @Nullable SshConnection connection;

    /** @param domain the domain's id: the name of its jobs is all that a restarted manager needs to find them */
    Slurm(Pool pool, String domain, Path knownHosts) {
        this.pool = pool;
        this.knownHosts = knownHosts;
        jobName = "dandori-" + pool.name() + "-" + Integer.toHexString(domain.hashCode());
    }

    /** Fails with Slurm's words if it would refuse the pool's jobs. */
    void test() throws IOException {
        sbatch("--test-only", "#!/bin/sh\n");
    }

    @Override
    public String submit(Invite invite) throws IOException {
        List<String> options = new ArrayList<>(List.of("--group", pool.name()));
        if (!pool.accept().isEmpty()) {
            options.addAll(List.of("--accept", pool.accept()));
        }
        String job = JOB.formatted(
                invite.text(), ShellWords.quote(pool.folder() + "dandori"), pool.nodeOf(""), ShellWords.join(options));
        return sbatch("--parsable", job)
                .lines()
                .map(line -> line.split(";", 2)[0])
                .filter(line -> line.matches("\\d+"))
                .findFirst()
                .orElseThrow(() -> new SshException("sbatch printed no job id"));
    }

    // The user's options come after the defaults, and so override them.
    private String sbatch(String mode, String job) throws IOException {
        List<String> words = new ArrayList<>(
                List.of("sbatch", "--nodes=1", "--no-requeue", "--chdir=" + pool.folder(), "--output=job-%j.log"));
        words.addAll(pool.sbatchOptions());
        words.addAll(List.of("--job-name=" + jobName, mode));
        String prune = "find " + ShellWords.quote(pool.folder()) + " -name 'job-*.log' -mtime +30 -exec rm -f {} +\n";
        return run(prune + ShellWords.join(words), job).orFail("Slurm refused");
    }

    @Override
    public List<Allocation> list() throws IOException {
        // The user's own defaults for squeue could hide jobs, which would then seem to have ended.
        String command = "unset SQUEUE_ACCOUNT SQUEUE_PARTITION SQUEUE_QOS SQUEUE_FORMAT2 SQUEUE_LICENSES\n"
                + "squeue --noheader --all --states=all --user=\"$(id -u)\" --name=" + jobName + " --format="
                + ShellWords.quote(Allocation.FORMAT);
        return run(command, "")
                .orFail("squeue failed")
                .lines()
                .map(Allocation::parse)
                .flatMap(Optional::stream)
                .toList();
    }

    @Override
    public void cancel(String id) throws IOException {
        run("scancel " + id, "").orFail("scancel failed");
    }

    @Override
    public String lastWords(String id) throws IOException {
        String log = ShellWords.quote(pool.folder() + "job-" + id + ".log");
        return Printable.shorten(
                run("grep -v '^[[:space:]]' " + log + " | tail -n 1 | sed 's/^/@/'", "")
                        .output()
                        .lines()
                        .filter(line -> line.startsWith("@"))
                        .map(line -> line.substring(1))
                        .findFirst()
                        .orElse(""),
                300);
    }

    /** Deletes the agent and the jobs' logs. */
    void uninstall() throws IOException {
        for (ServiceFolder slot : InstallTarget.survey(shell(), false).slots()) {
            if (slot.file("").equals(pool.folder())) {
                slot.remove(true);
            }
        }
    }

    void revokeKey() throws IOException {
        if (pool.key() != null) {
            pool.key().revokeOn(shell());
        }
    }

    private Shell.Result run(String command, String input) throws IOException {
        // Dandori's own sbatch and squeue may stand before the cluster's on the PATH.
        String real = exports(Map.of(SlurmVariables.REAL, "1"));
        return shell().run(exports(pool.environment()) + real + command, out -> out.write(input.getBytes(UTF_8)));
    }

    static String exports(Map<String, String> variables) {
        StringBuilder script = new StringBuilder();
        variables.forEach((key, value) -> script.append("export " + ShellWords.quote(key + "=" + value) + "\n"));
        return script.toString();
    }

    private Shell shell() throws IOException {
        SavedLogin login = pool.login();
        if (login == null) {
            return LocalPrograms.localShell(pool.environment());
        }
        if (connection == null || !connection.isOpen()) {
            close();
            try {
                connection = open(login);
            } catch (SshException e) {
                throw new SshException("the manager cannot log in to the cluster unattended: " + e.getMessage(), e);
            }
        }
        return connection;
    }

    private SshConnection open(SavedLogin login) throws IOException {
        PoolKey key = pool.key();
        if (key == null) {
            return login.open(knownHosts, List.of());
        }
        Path file = knownHosts.resolveSibling(key.name());
        PrivateFiles.write(file, key.text().getBytes(UTF_8));
        try {
            return login.open(knownHosts, List.of(file.toString()));
        } finally {
            Files.deleteIfExists(file);
        }
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
        }
    }
}
