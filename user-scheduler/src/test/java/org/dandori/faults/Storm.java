package org.dandori.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.hosts.Host;
import org.dandori.hosts.Network;
import org.dandori.hosts.Tools;

/**
 * A manager, a scheduler and three agents, each agent in a network namespace, and the faults that befall them. A round
 * waits only until its own victim is over its last fault, so faults overlap. The seed fixes their order and lengths.
 */
final class Storm implements AutoCloseable {
    private static final String LEASE = "2s";

    /** On either side of the lease, and past its margin of 2 s, when the manager runs the tasks again. */
    private static final int[] MILLISECONDS = {300, 1500, 2500, 4000, 6000, 6000};

    private static final List<List<String>> DIRECTIONS =
            List.of(List.of("input"), List.of("output"), List.of("input", "output"));

    final Lab lab;
    final Account user;
    final Jvms jvms;
    final Victim.Command manager;
    final Victim scheduler;
    final Map<Victim.Command, Host> agents = new LinkedHashMap<>();

    /** Every job whose id was printed. */
    final List<String> accepted = new CopyOnWriteArrayList<>();

    final Map<String, Integer> tally = new TreeMap<>();

    private final Path root;
    private final Network network = new Network();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<Victim, Future<?>> suffering = new HashMap<>();

    private interface Fault {
        void befall() throws Exception;
    }

    Storm(Path root) throws IOException {
        this.root = root;
        lab = new Lab(root);
        user = lab.admin();
        jvms = new Jvms(root.resolve("classes"), root.resolve("homes/temporary"));
        scheduler = new Victim.Scheduler(user);
        manager = new Victim.Command(
                "manager",
                user,
                jvms,
                List.of(),
                List.of("domain", "start", "--foreground"),
                List.of("--no-local-node", "--listen", network.address() + ":0", "--lease", LEASE),
                "is running",
                root.resolve("manager.log"));
    }

    void start() throws IOException, InterruptedException, ExecutionException {
        inflict(manager, manager::start);
        List<Host> hosts = List.of(network.add("a"), network.add("b"), network.add("c"));
        awaitRecovery();
        for (Host host : hosts) {
            String name = host.name();
            Victim.Command agent = new Victim.Command(
                    "agent",
                    lab.account(name),
                    jvms,
                    host.enterNetwork(),
                    List.of("agent"),
                    List.of(
                            "--join",
                            user.run("node", "invite").succeeded().line(),
                            "--name",
                            name,
                            "--dedicated",
                            "--cpus",
                            "2",
                            "--speed",
                            "1"),
                    "joined as",
                    root.resolve(name + ".log"));
            agents.put(agent, host);
            inflict(agent, agent::start);
        }
        inflict(scheduler, scheduler::start);
        awaitRecovery();
    }

    List<Victim> victims() {
        List<Victim> all = new ArrayList<>(List.of(manager, scheduler));
        all.addAll(agents.keySet());
        return all;
    }

    /**
     * A leak shows only in a process that lives long. So the last agent is never killed, and the manager and the
     * scheduler are not in the last third.
     */
    void rage(int rounds, Random random) throws InterruptedException, ExecutionException {
        List<Victim> all = victims();
        List<Victim> turn = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            if (turn.isEmpty()) {
                turn.addAll(all);
            }
            Victim victim = turn.remove(random.nextInt(turn.size()));
            Host host = agents.get(victim);
            boolean mortal = host == null ? 3 * round < 2 * rounds : !victim.equals(all.get(all.size() - 1));
            int length = MILLISECONDS[random.nextInt(MILLISECONDS.length)];
            List<String> directions = DIRECTIONS.get(random.nextInt(DIRECTIONS.size()));
            int dice = random.nextInt(6);
            String fault;
            if (mortal && dice < 3) {
                fault = "kill -9";
                inflict(victim, () -> kill(victim, host == null ? length / 3 : length));
            } else if (dice % 2 == 0 && !victim.equals(scheduler)) {
                fault = "partition";
                List<Host> cut = host == null ? List.copyOf(agents.values()) : List.of(host);
                inflict(victim, () -> partition(victim.name(), cut, directions, length));
            } else {
                fault = "SIGSTOP";
                inflict(victim, () -> halt(victim, length));
            }
            tally.merge(fault + " " + victim.name(), 1, Integer::sum);
            Thread.sleep(random.nextInt(3000));
        }
        awaitRecovery();
    }

    private void inflict(Victim victim, Fault fault) throws InterruptedException, ExecutionException {
        Future<?> last = suffering.get(victim);
        if (last != null) {
            last.get();
        }
        Callable<Boolean> work = () -> {
            fault.befall();
            return true;
        };
        suffering.put(victim, threads.submit(work));
    }

    private void awaitRecovery() throws InterruptedException, ExecutionException {
        for (Future<?> fault : suffering.values()) {
            fault.get();
        }
    }

    private void kill(Victim victim, int milliseconds) throws IOException, InterruptedException {
        ProcessHandle process = victim.process();
        if (victim.equals(manager)) {
            accepted.add(user.submit("--", "sh", "task.sh", "1"));
        }
        assertThat(process.destroyForcibly()).as("%s was alive", victim.name()).isTrue();
        process.onExit().join();
        Thread.sleep(milliseconds);
        victim.start();
    }

    private static void halt(Victim victim, int milliseconds) throws IOException, InterruptedException {
        long pid = victim.process().pid();
        Tools.run("sh", "-c", "kill -s STOP " + pid);
        try {
            Thread.sleep(milliseconds);
        } finally {
            Tools.run("sh", "-c", "kill -s CONT " + pid);
        }
    }

    /** Drops packets in silence, inside the hosts' own namespaces. */
    private static void partition(String table, List<Host> hosts, List<String> directions, int milliseconds)
            throws InterruptedException {
        StringBuilder rules = new StringBuilder("add table inet " + table);
        for (String hook : directions) {
            rules.append("; add chain inet %s %s { type filter hook %s priority 0; policy drop; }"
                    .formatted(table, "cut_" + hook, hook));
        }
        hosts.forEach(host -> host.run("nft '" + rules + "'"));
        Thread.sleep(milliseconds);
        hosts.forEach(host -> host.run("nft delete table inet " + table));
    }

    /** Ends the domain in good order. */
    void stop() throws InterruptedException, IOException {
        for (Victim.Command agent : agents.keySet()) {
            agent.stop();
        }
        manager.stop();
        lab.close();
    }

    @Override
    public void close() throws IOException {
        try (network) {
            threads.shutdownNow();
            threads.awaitTermination(Lab.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            stop();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } finally {
            Traces.processes(root + "/").forEach(ProcessHandle::destroyForcibly);
        }
    }
}
