package org.dandori.agent.container;

import com.sun.jna.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Proc;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.ShellWords;
import org.jspecify.annotations.Nullable;

/** Finds the node's runtimes, and believes in one only after it has run a container here. Any thread may use it. */
final class RuntimeTrials {
    /** In an agent's environment: the runtimes that it may use, or none. */
    static final String CHOICE = "DANDORI_CONTAINERS";

    private static final String SUBJECT = "containers";
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** A trial's image has nothing of its own, and borrows the node's shell. */
    private static final List<String> SHELL_FOLDERS = List.of("/usr", "/bin", "/lib", "/lib64", "/nix");

    private final RuntimeCalls calls;
    private final List<String> allowed;
    private final boolean accounts;
    private final ReentrantLock trying = new ReentrantLock();
    private final Map<String, Result> results = new ConcurrentHashMap<>();
    private volatile List<String> installed;
    private volatile Runnable tellManager = () -> {};

    /** @param runtime null if it does not work */
    private record Result(@Nullable ContainerRuntime runtime, String problem) {}

    /** @param accounts whether tasks run under their users' accounts */
    RuntimeTrials(RuntimeCalls calls, Map<String, String> environment, boolean accounts) {
        this.calls = calls;
        this.accounts = accounts;
        String choice = environment.getOrDefault(CHOICE, "");
        List<String> chosen = List.of(choice.split("[, ]+", -1));
        allowed = ContainerRuntimes.NAMES.stream()
                .filter(name -> Platform.isLinux() && Platform.is64Bit() && (choice.isEmpty() || chosen.contains(name)))
                .toList();
        installed = lookForPrograms();
    }

    private List<String> lookForPrograms() {
        return allowed.stream()
                .filter(name -> calls.find(name) != null && !isBarred(name))
                .toList();
    }

    /** For root, Podman makes cgroups of its own, which would take a task out of its limits. */
    private boolean isBarred(String name) {
        return name.equals(ContainerRuntimes.PODMAN)
                && !accounts
                && System.getProperty("user.name").equals("root");
    }

    void onNews(Runnable news) {
        tellManager = news;
    }

    ContainerRuntimes report() {
        List<String> working = new ArrayList<>();
        List<String> untried = new ArrayList<>();
        for (String name : installed) {
            Result result = results.get(name);
            if (result == null) {
                untried.add(name);
            } else if (result.runtime() != null) {
                working.add(name);
            }
        }
        return new ContainerRuntimes(working, untried);
    }

    ContainerRuntime choose(String image) throws RunException, InterruptedException {
        List<String> problems = new ArrayList<>();
        for (String name : ContainerRuntimes.suiting(image)) {
            if (installed.contains(name)) {
                Result result = resultFor(name, false);
                if (result.runtime() != null) {
                    return result.runtime();
                }
                problems.add(name + " does not work there: " + result.problem());
            }
        }
        throw new RunException(
                Ending.Kind.UNFIT_ALIKE,
                problems.isEmpty() ? "it " + ContainerRuntimes.needs(image) : String.join("; ", problems));
    }

    /** @param again also those that have worked before */
    void tryAll(boolean again) throws InterruptedException {
        installed = lookForPrograms();
        for (String name : installed) {
            Result known = results.get(name);
            resultFor(name, again || (known != null && known.runtime() == null));
        }
        tellManager.run();
    }

    private Result resultFor(String name, boolean afresh) throws InterruptedException {
        Result result = results.get(name);
        if (result != null && !afresh) {
            return result;
        }
        trying.lockInterruptibly();
        try {
            result = afresh ? null : results.get(name);
            if (result == null) {
                result = tryOut(name);
                results.put(name, result);
            }
        } finally {
            trying.unlock();
        }
        tellManager.run();
        return result;
    }

    private Result tryOut(String name) throws InterruptedException {
        String program = Objects.requireNonNullElse(calls.find(name), name);
        if (name.equals(ContainerRuntimes.APPTAINER)) {
            return tryOut(new Apptainer(program));
        }
        Result usual = tryOut(new Podman(program, ""));
        if (usual.runtime() == null && calls.find("crun") != null && calls.find("runc") != null) {
            // Podman prefers crun, which refuses a machine that has both versions of cgroups.
            Result other = tryOut(new Podman(program, "runc"));
            return other.runtime() == null ? usual : other;
        }
        return usual;
    }

    /** Under accounts it is tried as nobody, since what works for root proves nothing. */
    private Result tryOut(ContainerRuntime runtime) throws InterruptedException {
        try {
            Scratch scratch = calls.open(accounts ? Account.named("nobody").orElse(null) : null, null);
            try {
                Path root = scratch.folder().resolve("image");
                Path proof = scratch.folder().resolve("proof");
                List<Path> mounts = new ArrayList<>(scratch.asUser(() -> borrowShell(root)));
                mounts.add(scratch.folder());
                Path script = scratch.write("trial", ": >" + ShellWords.quote(proof.toString()) + "\n");
                List<String> command =
                        runtime.command(new ContainerRuntime.Request(root, mounts, script, Set.of(), false), scratch);
                String problem = calls.run(runtime, scratch, command, Path.of("/"), PATIENCE)
                        .orElse(Files.exists(proof) ? "" : "its container ran nothing");
                return new Result(problem.isEmpty() ? runtime : null, problem);
            } finally {
                calls.close(scratch);
            }
        } catch (IOException failed) {
            return new Result(null, Disk.explain(failed));
        }
    }

    /** Returns the folders that must be mounted. */
    private static List<Path> borrowShell(Path root) throws IOException {
        Files.createDirectories(root.resolve("etc"));
        List<Path> mounts = new ArrayList<>();
        for (String name : SHELL_FOLDERS) {
            Path folder = Path.of(name);
            if (Files.isSymbolicLink(folder)) {
                Files.createSymbolicLink(root.resolve(name.substring(1)), Files.readSymbolicLink(folder));
            } else if (Files.isDirectory(folder)) {
                Files.createDirectory(root.resolve(name.substring(1)));
                mounts.add(folder);
            }
        }
        return mounts;
    }

    /** @param nvidia whether the node has such a card */
    List<Check> examine(boolean nvidia) throws InterruptedException {
        tryAll(true);
        List<Check> checks = new ArrayList<>();
        for (String name : installed) {
            checks.add(check(name, Objects.requireNonNull(results.get(name)), nvidia));
        }
        return checks.isEmpty() ? List.of(lack()) : checks;
    }

    private Check lack() {
        String effect = "; tasks with an image do not run here";
        if (!Platform.isLinux()) {
            return Check.note(SUBJECT, "they need Linux" + effect, "");
        }
        if (allowed.size() < ContainerRuntimes.NAMES.size()) {
            return Check.note(
                    SUBJECT,
                    CHOICE + " allows no runtime that can be used" + effect,
                    "unset it, and restart the agent");
        }
        return calls.find(ContainerRuntimes.PODMAN) != null
                ? Check.note(
                        SUBJECT,
                        "Podman is not used for tasks that run as root" + effect,
                        "install Apptainer, or start the agent with --accept accounts or as an ordinary user")
                : Check.note(
                        SUBJECT,
                        "neither Apptainer nor Podman is installed" + effect,
                        "sudo apt install podman uidmap, or put Apptainer on the agent's PATH");
    }

    private Check check(String name, Result result, boolean nvidia) {
        if (result.runtime() == null) {
            return Check.warning(SUBJECT, name + " does not work: " + result.problem(), remedy(result.problem()));
        }
        if (result.runtime() instanceof Podman podman && !report().working().contains(ContainerRuntimes.APPTAINER)) {
            if (nvidia && !describesNvidiaCards()) {
                return Check.warning(
                        SUBJECT,
                        "podman has run a container, but cannot give one a GPU",
                        "install nvidia-container-toolkit, then: sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml");
            }
            if (!podman.engine().isEmpty() || calls.find("crun") == null) {
                return Check.note(
                        SUBJECT,
                        "podman has run a container, but with runc a task keeps only its account's first group",
                        "sudo apt install crun, on a machine with cgroup v2 alone");
            }
        }
        return Check.ok(SUBJECT, name + " has run a container");
    }

    private static boolean describesNvidiaCards() {
        return Stream.of("/etc/cdi", "/var/run/cdi")
                .flatMap(folder -> Stream.of(Objects.requireNonNullElse(new File(folder).listFiles(), new File[0])))
                .anyMatch(file -> Proc.read(file.getPath()).contains("nvidia.com/gpu"));
    }

    static String remedy(String problem) {
        String words = problem.toLowerCase(Locale.ROOT);
        if (words.contains("newuidmap") || words.contains("newgidmap")) {
            return "sudo apt install uidmap";
        }
        if (words.contains("cgroup") || words.contains("oci runtime")) {
            return "sudo apt install runc";
        }
        if (words.contains("overlay")) {
            return "sudo apt install fuse-overlayfs";
        }
        if (words.contains("namespace")
                || words.contains("clone")
                || words.contains("uid_map")
                || words.contains("setgroups")) {
            return "allow user namespaces: sudo sysctl user.max_user_namespaces=15000; on Ubuntu, install the runtime"
                    + " from a package, which brings its AppArmor profile";
        }
        return "mend or reinstall it; 'dandori doctor' then tries it again";
    }
}
