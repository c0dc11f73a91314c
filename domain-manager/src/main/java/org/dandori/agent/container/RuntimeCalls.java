package org.dandori.agent.container;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.LaunchException;
import org.dandori.agent.process.Launcher;
import org.dandori.agent.process.Proc;
import org.dandori.agent.process.ProcessTree;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.image.InsideImage;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/** Calls runtimes as users, for all but the tasks themselves, and clears up after any call. Any thread may use it. */
final class RuntimeCalls {
    private static final Path SCRATCHES = Path.of(InsideImage.LASTING_SCRATCH);
    private static final Duration REMOVAL_PATIENCE = Duration.ofMinutes(10);

    /** How a pull reaches its registry. */
    private static final Pattern NETWORK_VARIABLE = Pattern.compile("(?i)(https?|no)_proxy|SSL_CERT_(FILE|DIR)");

    private final Launcher launcher;
    private final String markPrefix;
    private final Path logs;
    private final Map<String, String> environment;
    private final Consumer<String> log;
    private boolean swept;

    /**
     * @param logs a folder that only the agent can write
     * @param environment the agent's own
     */
    RuntimeCalls(
            Launcher launcher, String markPrefix, Path logs, Map<String, String> environment, Consumer<String> log) {
        this.launcher = launcher;
        this.markPrefix = markPrefix;
        this.logs = logs;
        this.environment = environment;
        this.log = log;
    }

    /** Null if it is not installed. */
    @Nullable
    String find(String program) {
        return ProgramSearch.helper(program, environment);
    }

    /** @param mark null for one of its own */
    Scratch open(@Nullable Account account, @Nullable String mark) throws IOException {
        sweep();
        String name = markPrefix + UUID.randomUUID().toString().substring(0, 8);
        Path folder = create(SCRATCHES.resolve("dandori-" + name), account);
        Scratch.User user = account != null
                ? new Scratch.User(account.name(), account.uid(), account.home())
                : new Scratch.User(System.getProperty("user.name"), ownerOf(folder), System.getProperty("user.home"));
        return new Scratch(folder, account, user, mark == null ? name : mark, ProgramSearch.helperPath(environment));
    }

    /** Makes a new folder that is the account's alone. */
    static Path create(Path folder, @Nullable Account account) throws IOException {
        Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        if (account != null) {
            account.give(folder);
        }
        return folder;
    }

    /** Those that exist are in use, by containers that the last build started. */
    synchronized void spareScratches() {
        swept = true;
    }

    /** Removes the scratch folders of the agent's earlier lives, before this life has any. */
    private synchronized void sweep() throws IOException {
        if (!swept) {
            swept = true;
            for (Path old : Disk.children(SCRATCHES)) {
                if (String.valueOf(old.getFileName()).startsWith("dandori-" + markPrefix)) {
                    close(old);
                }
            }
        }
    }

    void close(Scratch scratch) {
        close(scratch.folder());
    }

    private void close(Path scratch) {
        endPause(scratch);
        remove(scratch);
    }

    /**
     * Runs a command to its end, or kills it if the thread is interrupted.
     *
     * @return what it complained of; empty if it succeeded
     */
    Optional<String> run(ContainerRuntime runtime, Scratch scratch, List<String> command, Path folder, Duration limit)
            throws IOException, InterruptedException {
        Map<String, String> variables = scratch.variablesFor(runtime);
        environment.forEach((name, value) -> {
            if (NETWORK_VARIABLE.matcher(name).matches()) {
                variables.put(name, value);
            }
        });
        Path output = Files.createTempFile(logs, "container-", ".log");
        try {
            ProcessTree tree = launcher.start(new Launch(
                    command,
                    variables,
                    folder,
                    List.of(output, output),
                    scratch.account(),
                    Launch.Limits.NONE,
                    ProcessSettings.NONE));
            CompletableFuture<ProcessTree.Termination> end =
                    CompletableFuture.supplyAsync(tree::await, work -> Threads.start("container-call", work));
            try {
                ProcessTree.Termination exit = end.get(limit.toSeconds(), TimeUnit.SECONDS);
                return exit.code() == 0 && exit.signal() == 0
                        ? Optional.empty()
                        : Optional.of(complaint(new String(Files.readAllBytes(output), StandardCharsets.UTF_8)));
            } finally {
                tree.kill();
                end.join();
            }
        } catch (TimeoutException late) {
            return Optional.of("it had not finished after " + Durations.format((double) limit.toSeconds()));
        } catch (LaunchException | ExecutionException failed) {
            return Optional.of(String.valueOf(failed.getMessage()));
        } finally {
            Files.deleteIfExists(output);
        }
    }

    /** A runtime's last word is its reason. */
    static String complaint(String printed) {
        List<String> lines = printed.lines().filter(line -> !line.isBlank()).toList();
        String last = lines.stream()
                .filter(line -> line.contains("FATAL:") || line.startsWith("Error: "))
                .reduce((earlier, later) -> later)
                .orElse(lines.isEmpty() ? "it failed without a word" : lines.get(lines.size() - 1));
        return Printable.shorten(last.replaceFirst("^(.*FATAL:|Error:)\\s*", "").strip(), 400);
    }

    /** The file is the user's to write, so only such a process of that user's is ended. */
    private static void endPause(Path scratch) {
        try {
            Path file = Podman.pauseFile(scratch);
            if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) || Files.size(file) > 16) {
                return;
            }
            String pid = Files.readString(file).strip();
            if (pid.matches("[0-9]{1,9}")
                    && Proc.read("/proc/" + pid + "/status").contains("\nUid:\t" + ownerOf(scratch) + "\t")
                    && Proc.read("/proc/" + pid + "/comm").matches("(podman pause|catatonit)\n")) {
                ProcessHandle.of(Long.parseLong(pid)).ifPresent(ProcessHandle::destroyForcibly);
            }
        } catch (IOException gone) {
            // It has ended with the rest of the task.
        }
    }

    /** Its owner empties it: root must not walk a tree that someone else can rearrange. */
    void remove(Path folder) {
        try {
            if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
                return;
            }
            int uid = ownerOf(folder);
            Account owner = uid == ownerOf(logs)
                    ? null
                    : new Account("", uid, (Integer) Files.getAttribute(folder, "unix:gid"), List.of(), "/nonexistent");
            try {
                empty(folder, owner);
            } catch (FileSystemException underSpareIds) {
                emptyThroughPodman(folder, owner, underSpareIds);
            }
            Files.delete(folder);
        } catch (IOException stuck) {
            log.accept("could not remove " + folder + ": " + Disk.explain(stuck));
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        }
    }

    private static void empty(Path folder, @Nullable Account owner) throws IOException {
        if (owner == null) {
            Disk.empty(folder);
        } else {
            owner.call(() -> {
                Disk.empty(folder);
                return folder;
            });
        }
    }

    private void emptyThroughPodman(Path folder, @Nullable Account owner, IOException fault)
            throws IOException, InterruptedException {
        String program = find(ContainerRuntimes.PODMAN);
        if (program == null) {
            throw fault;
        }
        Podman podman = new Podman(program, "");
        Scratch scratch = open(owner, null);
        try {
            if (run(podman, scratch, podman.removal(folder, scratch), Path.of("/"), REMOVAL_PATIENCE)
                    .isPresent()) {
                throw fault;
            }
        } finally {
            endPause(scratch.folder());
            empty(scratch.folder(), owner);
            Files.delete(scratch.folder());
        }
    }

    private static int ownerOf(Path path) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS);
    }
}
