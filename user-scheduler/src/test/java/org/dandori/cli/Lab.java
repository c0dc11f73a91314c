package org.dandori.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;

/**
 * A make-believe lab of real processes on this machine: accounts with homes of their own, a manager on loopback and
 * agents. Closing it ends every process that it started.
 */
public final class Lab implements AutoCloseable {
    /** How long to wait for anything. Generous, since it only bounds a failing test. */
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Path root;
    private final Path work;
    private final Map<String, Account> accounts = new LinkedHashMap<>();
    private final List<Spawned> processes = new ArrayList<>();

    public Lab(Path root) throws IOException {
        this.root = root.toRealPath();
        work = Files.createDirectories(this.root.resolve("work"));
    }

    /** The folder that commands, and so tasks, run in. */
    public Path work() {
        return work;
    }

    /** The account that starts the domain. Without {@link #startManager}, its first command starts a private one. */
    public Account admin() {
        return account("admin");
    }

    public Account account(String name) {
        return accounts.computeIfAbsent(
                name, unused -> new Account(this, root.resolve("homes").resolve(name), Map.of()));
    }

    /** Starts a manager with no node of its own, or starts it again on the same port, and waits until it answers. */
    public Spawned startManager(String... options) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("domain", "start", "--foreground"));
        if (admin().home().domain().isEmpty()) {
            arguments.addAll(List.of("--listen", "127.0.0.1:0", "--no-local-node"));
        }
        arguments.addAll(List.of(options));
        Spawned manager = admin().spawn(arguments.toArray(String[]::new));
        manager.awaitErr("is running");
        return manager;
    }

    /** Starts an agent with a home of its own, and returns at once; see {@link #awaitNodes}. It has no owner. */
    public Spawned startNode(String name, String... options) throws IOException {
        String invite = admin().run("node", "invite").succeeded().line();
        List<String> arguments = new ArrayList<>(List.of("agent", "--join", invite, "--name", name, "--dedicated"));
        arguments.addAll(List.of(options));
        return account("node-" + name).spawn(arguments.toArray(String[]::new));
    }

    public void awaitNodes(String... names) {
        until(() -> {
            Set<String> up = new HashSet<>();
            for (JsonNode node : admin().run("nodes", "--json").succeeded().json()) {
                if (node.get("state").asText().equals("up")) {
                    up.add(node.get("name").asText());
                }
            }
            assertThat(up).as("nodes that are up; %s", processes).contains(names);
        });
    }

    /** Adds a user, logged in from a home of their own. Only nodes with {@code --accept everyone-as-me} run their tasks. */
    public Account addUser(String name, String... options) {
        List<String> arguments = new ArrayList<>(List.of("user", "add", name));
        arguments.addAll(List.of(options));
        String invite =
                admin().run(arguments.toArray(String[]::new)).succeeded().line();
        account(name).run("login", invite).succeeded();
        return account(name);
    }

    /** Writes a file in the working folder. */
    public Path write(String name, String text) throws IOException {
        Files.createDirectories(work.resolve(name).getParent());
        return Files.writeString(work.resolve(name), text);
    }

    /** A file of the working folder; empty if it is missing. */
    public String read(String name) throws IOException {
        return Files.exists(work.resolve(name)) ? Files.readString(work.resolve(name)) : "";
    }

    /** Repeats assertions until they hold. */
    public static void until(ThrowingRunnable assertions) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread()
                .untilAsserted(assertions);
    }

    Spawned spawn(List<String> prefix, List<String> program, Map<String, String> environment, List<String> arguments)
            throws IOException {
        Spawned process =
                new Spawned(prefix, program, arguments, work, environment, root.resolve("process-" + processes.size()));
        processes.add(process);
        return process;
    }

    @Override
    public void close() throws IOException {
        List<ProcessHandle> all =
                new ArrayList<>(processes.stream().map(Spawned::handle).toList());
        for (Account account : accounts.values()) {
            all.addAll(account.background());
        }
        List<ProcessHandle> descendants =
                all.stream().flatMap(ProcessHandle::descendants).toList();
        // Asked first, so that agents remove their cgroups.
        all.forEach(ProcessHandle::destroy);
        descendants.forEach(ProcessHandle::destroyForcibly);
        try {
            await().atMost(Duration.ofSeconds(8))
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> all.stream().noneMatch(ProcessHandle::isAlive));
        } catch (ConditionTimeoutException slow) {
            all.forEach(ProcessHandle::destroyForcibly);
            until(() -> assertThat(all).noneMatch(ProcessHandle::isAlive));
        }
    }
}
