package org.dandori.cli.slurm.steps;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.cli.ProcessBytes;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import org.dandori.internal.command.Shells;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.text.Utf8;

/**
 * Starts an MPI program that is given to {@code srun} with its own {@code mpirun}, since only that can introduce the
 * processes to each other. That in turn reaches the step's nodes through {@code srun}.
 */
record MpiLaunch(Path launcher, boolean openMpi) {
    private static final int WORDS_SEARCHED = 12;
    private static final int BYTES_SEARCHED = 256 * 1024;
    private static final Pattern LAUNCHER = Pattern.compile("(mpirun|mpiexec|orte|prte|hydra_).*");
    private static final Pattern LIBRARY = Pattern.compile("libmpi(?:ch)?\\.so\\.(\\d+) => (/\\S+)");
    private static final String OPEN_MPI_LIBRARY = "40";

    /** Called by its path, Open MPI's launcher puts its own folder first on the PATH, before our srun and the user's. */
    private static final String WITHOUT_PREFIX = "PATH=$PATH:${0%/*} exec -a mpirun \"$0\" \"$@\"";

    /** Gives each process the variables of a task. Its arguments are the GPUs for each, and the command. */
    private static final String AS_TASK = """
            export SLURM_PROCID=${OMPI_COMM_WORLD_RANK-$PMI_RANK} SLURM_LOCALID=${OMPI_COMM_WORLD_LOCAL_RANK-$MPI_LOCALRANKID}
            export SLURM_NTASKS=${OMPI_COMM_WORLD_SIZE-$PMI_SIZE} SLURM_NPROCS=${OMPI_COMM_WORLD_SIZE-$PMI_SIZE}
            if [ "$1" != 0 ]; then
                own=$((SLURM_LOCALID * $1 + 1))-$((SLURM_LOCALID * $1 + $1))
                CUDA_VISIBLE_DEVICES=$(echo "$CUDA_VISIBLE_DEVICES" | cut -d, -f$own)
                [ -z "$ROCR_VISIBLE_DEVICES" ] || ROCR_VISIBLE_DEVICES=$(echo "$ROCR_VISIBLE_DEVICES" | cut -d, -f$own)
                unset HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL
            fi
            shift
            command -v -- "$1" >/dev/null || PATH=$PATH:.
            exec "$@"
            """;

    private static String type(Options options, Map<String, String> variables) {
        return options.text("mpi", variables.getOrDefault("SLURM_MPI_TYPE", ""));
    }

    static boolean isDeclined(Options options, Map<String, String> variables) {
        return type(options, variables).equals("none");
    }

    /**
     * A program that is hidden in a script cannot be found here. Started as it is, each of its processes would take
     * itself for the only one, and succeed. With these it fails, and MPICH prints the advice.
     */
    static void preventSeparateCopies(Map<String, String> variables) {
        for (String name : List.of("PMI_PORT", "PMIX_NAMESPACE")) {
            variables.putIfAbsent(name, "start_an_MPI_program_with_srun_--mpi=pmi2_or_with_mpirun");
        }
    }

    /** Empty unless the command is to be started so. */
    static Optional<MpiLaunch> find(Options options, Path folder, Map<String, String> variables)
            throws IOException, InterruptedException {
        List<String> words = options.rest().stream().limit(WORDS_SEARCHED).toList();
        if (isDeclined(options, variables)
                || words.stream()
                        .anyMatch(word ->
                                LAUNCHER.matcher(new File(word).getName()).matches())) {
            return Optional.empty();
        }
        List<Path> searched = Stream.concat(
                        Stream.of(variables.getOrDefault("PATH", "").split(":", -1))
                                .map(folder::resolve),
                        Stream.of(folder))
                .toList();
        boolean wanted = !type(options, variables).isEmpty();
        for (String word : words) {
            Path file = locate(word, word.contains("/") ? List.of(folder) : searched)
                    .orElse(null);
            String start = file == null ? "" : head(file, word.endsWith(".py") ? BYTES_SEARCHED : 4);
            Matcher library = LIBRARY.matcher(
                    file != null && Files.isExecutable(file) && start.equals("\u007fELF")
                            ? outputOf(variables, "ldd", file.toString())
                            : "");
            if (library.find()) {
                return Optional.of(ofLibrary(word, library, searched, variables));
            }
            wanted |= word.equals("mpi4py")
                    || Pattern.compile("(?m)^\\s*(from|import) mpi4py")
                            .matcher(start)
                            .find();
        }
        Path usual = wanted ? locate("mpirun", searched).orElse(null) : null;
        return usual == null ? Optional.empty() : Optional.of(new MpiLaunch(usual, isOpenMpi(usual, variables)));
    }

    /** The launcher that was installed with the library comes first, as another's would start separate copies. */
    private static MpiLaunch ofLibrary(
            String program, Matcher library, List<Path> searched, Map<String, String> variables)
            throws IOException, InterruptedException {
        boolean openMpi = library.group(1).equals(OPEN_MPI_LIBRARY);
        List<Path> folders = new ArrayList<>(
                List.of(Path.of(library.group(2)).resolve("../../bin").normalize()));
        folders.addAll(searched);
        for (Path folder : folders) {
            for (String name : List.of("mpirun", openMpi ? "mpirun.openmpi" : "mpirun.mpich")) {
                Path launcher = folder.resolve(name);
                if (Files.isExecutable(launcher) && isOpenMpi(launcher, variables) == openMpi) {
                    return new MpiLaunch(launcher, openMpi);
                }
            }
        }
        throw new SlurmFailure(program + " was built with " + (openMpi ? "Open MPI" : "MPICH")
                + ", whose mpirun is not on the PATH; with --mpi=none each task runs a copy of its own");
    }

    private static boolean isOpenMpi(Path launcher, Map<String, String> variables)
            throws IOException, InterruptedException {
        return outputOf(variables, launcher.toString(), "--version").matches("(?s).*\\((Open MPI|OpenRTE|PRRTE)\\).*");
    }

    private static Optional<Path> locate(String name, List<Path> folders) {
        return folders.stream()
                .map(folder -> name.startsWith("/") ? new File(name) : new File(folder.toFile(), name))
                .filter(File::isFile)
                .map(File::toPath)
                .findFirst();
    }

    private static String head(Path file, int bytes) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(bytes), StandardCharsets.ISO_8859_1);
        } catch (IOException unreadable) {
            return "";
        }
    }

    private static String outputOf(Map<String, String> variables, String... command) throws InterruptedException {
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectInput(new File("/dev/null"));
        ProcessBytes.setEnvironment(builder, variables);
        try {
            Process process = builder.start();
            String output = Utf8.decode(process.getInputStream().readAllBytes());
            process.waitFor();
            return output;
        } catch (IOException missing) {
            return "";
        }
    }

    /** @param variables the step's, in which the launcher is shown the step's nodes as the job's */
    List<String> command(StepRequest.Wish wish, Options options, Map<String, String> variables) {
        Map.of(
                        "SLURM_NODELIST", "SLURM_STEP_NODELIST",
                        "SLURM_NNODES", "SLURM_STEP_NUM_NODES",
                        "SLURM_TASKS_PER_NODE", "SLURM_STEP_TASKS_PER_NODE")
                .forEach((name, ofStep) -> variables.put(name, variables.getOrDefault(ofStep, "")));
        variables.remove("SLURM_MPI_TYPE");
        List<String> words = new ArrayList<>(openMpi ? List.of("bash", "-p", "-c", WITHOUT_PREFIX) : List.of());
        words.addAll(List.of(launcher.toString(), "-n", Integer.toString(wish.tasks())));
        if (options.has("label")) {
            words.addAll(openMpi ? List.of("--tag-output") : List.of("-prepend-pattern", "%r: "));
        }
        words.addAll(Shells.keepingFunctions());
        words.addAll(List.of("-c", AS_TASK, "slurmstepd", Integer.toString(wish.gpusPerTask())));
        words.addAll(options.rest());
        return words;
    }
}
