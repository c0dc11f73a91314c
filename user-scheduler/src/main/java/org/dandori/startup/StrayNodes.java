package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.internal.wire.Client;
import org.dandori.manager.server.Manager;
import org.dandori.remote.ssh.MachineRequest;
import org.dandori.remote.ssh.MachineRequest.Machine;
import org.dandori.remote.ssh.NodeAdder;
import org.dandori.remote.ssh.NodeRecall;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Leads the nodes that were added over SSH to a manager that has moved or was restored. The command tries each once,
 * with a person to ask for passwords, and the manager's process goes on trying those that were off.
 */
public final class StrayNodes {
    private static final int AT_ONCE = 32;
    private static final long POLL_MILLIS = 200;
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(20);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
    private static final String NOTICE = "stray nodes";

    /** @param machines as they were when the domain came here, since later ones may be any admin's choice; null until read */
    record Sought(
            boolean mayRestart,
            OtherMachines.SshOptions options,
            @Nullable List<Machine> machines) {}

    private StrayNodes() {}

    private static Path file(Home home) {
        return home.local().resolve("stray-nodes.json");
    }

    static void begin(Home home, boolean mayRestart, OtherMachines.SshOptions options) throws IOException {
        PrivateFiles.write(file(home), new Sought(mayRestart, options, null));
    }

    /** The nodes that a relay at the old address does not serve: those behind a tunnel, and those that are down. */
    public static List<String> beyondRelay(Client client) throws IOException {
        Set<String> up = namesOf(client, NodeStatus::up);
        return OtherMachines.machines(client).stream()
                .filter(machine -> machine.tunnelPort() > 0 || !up.contains(machine.node()))
                .map(Machine::node)
                .toList();
    }

    /**
     * Returns the problem of each node that was tried, which is empty if it was told.
     *
     * @param mayRestart their tasks are void anyway
     */
    public static Map<String, String> recall(
            OtherMachines machines, Connector connector, Predicate<String> wanted, boolean mayRestart)
            throws IOException, InterruptedException {
        try (ProcessLock turn = awaitTurn(machines.home());
                Client client = connector.connect()) {
            Set<String> down = namesOf(client, node -> !node.up());
            List<Machine> chosen = OtherMachines.machines(client).stream()
                    .filter(machine -> down.contains(machine.node()) && wanted.test(machine.node()))
                    .toList();
            return recall(machines, connector::connect, chosen, mayRestart);
        }
    }

    private static Map<String, String> recall(
            OtherMachines machines, NodeAdder.Dialer manager, List<Machine> chosen, boolean mayRestart)
            throws InterruptedException {
        Map<String, String> problems = new ConcurrentSkipListMap<>();
        List<Callable<Boolean>> jobs = new ArrayList<>();
        for (Machine machine : chosen) {
            problems.put(machine.node(), "");
            jobs.add(() -> {
                try (Client client = manager.connect()) {
                    new NodeRecall(client, machines.configFor(machine), machines.logins()).recall(machine, mayRestart);
                    return true;
                } catch (IOException | RuntimeException e) {
                    problems.put(machine.node(), String.valueOf(e.getMessage()));
                    return false;
                }
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, Threads.named("node-recall"));
        try {
            threads.invokeAll(jobs);
            return problems;
        } finally {
            threads.shutdownNow();
        }
    }

    /** Two at once would take each other's tunnels away. */
    private static ProcessLock awaitTurn(Home home) throws IOException, InterruptedException {
        while (true) {
            Optional<ProcessLock> lock = ProcessLock.tryAcquire(home.lockFile("stray-nodes"));
            if (lock.isPresent()) {
                return lock.get();
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    private static Set<String> namesOf(Client client, Predicate<NodeStatus> test) throws IOException {
        return client.call(new DomainRequest.ListNodes()).nodes().stream()
                .filter(test)
                .map(NodeStatus::name)
                .collect(Collectors.toSet());
    }

    /** Goes on until each has been here once, or the result is closed. */
    static AutoCloseable seek(Home home, Manager manager) throws IOException {
        Optional<Sought> found = PrivateFiles.read(file(home), Sought.class);
        if (found.isEmpty()) {
            return () -> {};
        }
        Sought sought = found.get();
        List<Machine> machines = sought.machines();
        if (machines == null) {
            machines = manager.context()
                    .call(manager.context().founder(), new MachineRequest.ListMachines())
                    .machines();
        }
        List<Machine> left = new ArrayList<>(machines);
        keep(home, sought, left);
        return Threads.start("stray-nodes", () -> repeat(home, manager, sought, left))::interrupt;
    }

    private static void keep(Home home, Sought sought, List<Machine> left) throws IOException {
        if (left.isEmpty()) {
            Files.deleteIfExists(file(home));
        } else {
            PrivateFiles.write(file(home), new Sought(sought.mayRestart(), sought.options(), left));
        }
    }

    private static void repeat(Home home, Manager manager, Sought sought, List<Machine> left) {
        OtherMachines machines = new OtherMachines(home, sought.options(), (question, secret) -> Optional.empty());
        Backoff backoff = new Backoff(FIRST_PAUSE, LONGEST_PAUSE);
        try {
            while (!left.isEmpty()) {
                Thread.sleep(backoff.next().toMillis());
                try (ProcessLock turn = awaitTurn(home);
                        Client client = Client.connect(manager.credential())) {
                    Set<String> down = namesOf(client, node -> !node.up());
                    left.removeIf(machine -> !down.contains(machine.node()));
                    keep(home, sought, left);
                    Map<String, String> problems = recall(
                            machines,
                            () -> Client.connect(manager.credential()),
                            asNow(client, left),
                            sought.mayRestart());
                    problems.values().removeIf(String::isEmpty);
                    manager.context().notice(NOTICE, describe(problems));
                } catch (IOException | RefusedException e) {
                    LoggerFactory.getLogger(StrayNodes.class).info("Nodes are sought later: {}", e.getMessage());
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /** With the tunnels that they have by now. */
    private static List<Machine> asNow(Client client, List<Machine> left) throws IOException {
        Set<String> destinations = left.stream().map(Machine::destination).collect(Collectors.toSet());
        return OtherMachines.machines(client).stream()
                .filter(machine -> destinations.contains(machine.destination()))
                .toList();
    }

    private static String describe(Map<String, String> problems) {
        return problems.entrySet().stream()
                .findFirst()
                .map(first -> first.getKey()
                        + (problems.size() > 1 ? " and " + (problems.size() - 1) + " more have" : " has")
                        + " not followed the domain to this machine, and SSH fails (" + first.getValue()
                        + "); trying again, or 'dandori node add' does it now")
                .orElse("");
    }
}
