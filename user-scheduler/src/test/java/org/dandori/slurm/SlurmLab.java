package org.dandori.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;

/** A domain of two nodes like those of {@code .ci/slurm.sh DIR twin}, and a user who has linked Slurm's commands. */
final class SlurmLab implements AutoCloseable {
    static final Path RESOURCES =
            Path.of(System.getProperty("dandori.root"), "user-scheduler/src/test/resources/org/dandori/slurm");

    final Lab lab;
    final Account user;
    final Path links;
    final Map<String, Spawned> agents = new HashMap<>();
    Spawned manager;

    SlurmLab(Path root) throws IOException {
        lab = new Lab(root);
        links = root.resolve("links");
        user = lab.admin().with("PATH", links + ":" + System.getenv("PATH"));
        manager = lab.startManager();
        for (String node : List.of("n1", "n2")) {
            agents.put(node, lab.startNode(node, "--cpus", "4", "--memory", "4000M", "--speed", "1"));
        }
        user.run("slurm", "link", links.toString()).succeeded();
        lab.awaitNodes("n1", "n2");
    }

    /** Submits with {@code sbatch}, and returns the id. */
    String sbatch(String options, String script) {
        List<String> words = new ArrayList<>(List.of(("sbatch --parsable " + options).split(" +")));
        words.addAll(List.of("--wrap", script));
        return user.run(words.toArray(String[]::new)).succeeded().line();
    }

    /** Fields of {@code sacct}, such as {@code State,ExitCode}. */
    String account(String job, String fields) {
        return user.run("sacct", "-nXP", "-j", job, "-o", fields).succeeded().line();
    }

    void await(String job, String state) {
        Lab.until(() -> assertThat(account(job, "State"))
                .as(() -> user.run("why", job).out())
                .isEqualTo(state));
    }

    /** Runs a program in a new folder. Its errors are among its output. */
    static Result run(Path folder, Map<String, String> variables, String... command)
            throws IOException, InterruptedException {
        Path printed = Path.of(folder + ".printed");
        List<String> words = new ArrayList<>(List.of("env", "--default-signal"));
        words.addAll(List.of(command));
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(Files.createDirectories(folder).toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(printed.toFile());
        builder.environment().clear();
        builder.environment().putAll(variables);
        Process process = builder.start();
        try {
            boolean ended = process.waitFor(3 * Lab.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertThat(ended)
                    .as("%s has ended: %s", words, Files.readString(printed))
                    .isTrue();
            return new Result(words, process.exitValue(), Files.readString(printed), "");
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    @Override
    public void close() throws IOException {
        lab.close();
    }

    /** Open MPI warns when its own child was quicker to take a process group than it was to give one. */
    static String withoutMpiNoise(String log) {
        return log.replaceAll("(?m)^.* Warning: setpgid\\(.*\\n", "");
    }
}
