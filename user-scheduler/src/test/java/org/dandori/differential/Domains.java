package org.dandori.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Exit;
import org.dandori.cli.InProcess;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.faults.Jvms;
import org.dandori.faults.Victim;
import org.dandori.hosts.Tools;

/**
 * The processes that all seeds share: a private domain, and a manager with three nodes. Each node has a mount namespace in
 * which some of the folders of jobs are covered, so where a folder lies decides who sees it.
 */
final class Domains implements AutoCloseable {
    /** Two see the folders that some do, as a task that needs its folder fails when no node is left that sees it. */
    static final List<String> NODES = List.of("near", "next", "far");

    private static final Duration LEASE = Duration.ofSeconds(8);

    /** Past the lease and its margin, after which the manager runs the node's tasks elsewhere. */
    private static final Duration OUTAGE = LEASE.plusSeconds(3);

    enum Kill {
        AGENT,
        MANAGER,
        /** The agent and its tasks, and they stay away past the lease. */
        NODE,
        SCHEDULER
    }

    private final Path root;
    private final Lab lab;
    private final Jvms jvms;
    private final Victim.Command privateDomain;
    private final Victim.Command manager;
    private final Map<String, Victim.Command> agents = new TreeMap<>();

    /** Held from a kill until its victim is back. */
    private final Object killing = new Object();

    private final AtomicInteger managersKilled = new AtomicInteger();

    Domains(Path root) throws IOException {
        this.root = root;
        lab = new Lab(root);
        jvms = new Jvms(root.resolve("classes"), root.resolve("homes/temporary"));
        privateDomain = domain("private", user(Sight.ALONE), List.of());
        manager = domain(
                "manager",
                user(Sight.ALL),
                List.of("--no-local-node", "--listen", "127.0.0.1:0", "--lease", LEASE.toSeconds() + "s"));
    }

    private Victim.Command domain(String name, Account account, List<String> options) {
        return new Victim.Command(
                name,
                account,
                jvms,
                List.of(),
                List.of("domain", "start", "--foreground"),
                options,
                "is running",
                root.resolve(name + ".log"));
    }

    void start() throws IOException, InterruptedException {
        for (Sight sight : Sight.values()) {
            Files.createDirectories(folders(sight));
        }
        manager.start();
        privateDomain.start();
        startAgent("near", Sight.NONE);
        startAgent("next", Sight.NONE);
        startAgent("far", Sight.NONE, Sight.SOME);
        lab.awaitNodes(NODES.toArray(String[]::new));
        // So that the archive has a command's classes too.
        lab.write("first.json", "[{\"run\": \"echo > first\", \"outputs\": [\"first\"]}]");
        assertThat(client(lab.work(), user(Sight.ALL).environment(), "run", "first.json")
                        .waitFor())
                .isZero();
        jvms.archiveClasses();
    }

    private void startAgent(String name, Sight... hidden) throws IOException {
        String covers = Stream.of(hidden)
                .map(sight -> "mount -t tmpfs none '" + folders(sight) + "' && ")
                .collect(Collectors.joining());
        String invite = lab.admin().run("node", "invite").succeeded().line();
        Victim.Command agent = new Victim.Command(
                name,
                lab.account(name),
                jvms,
                List.of("unshare", "--mount", "sh", "-c", covers + "exec \"$@\"", "sh"),
                List.of("agent"),
                List.of("--join", invite, "--name", name, "--dedicated", "--cpus", "3", "--speed", "1"),
                "joined as",
                root.resolve(name + ".log"));
        agents.put(name, agent);
        agent.start();
    }

    /** The parent of the jobs' folders that are seen so. */
    Path folders(Sight sight) {
        return lab.work().resolve(sight.name().toLowerCase(Locale.ROOT));
    }

    Account user(Sight sight) {
        return sight == Sight.ALONE ? lab.account("alone") : lab.admin();
    }

    /** Runs a command in this JVM. One that found the manager killed is typed again when it is back, as a user would. */
    Result command(Path folder, Map<String, String> environment, List<String> arguments) {
        while (true) {
            int before = managersKilled.get();
            Result result = InProcess.run(folder, environment, "", arguments);
            // The count is odd while a manager is away.
            if (result.status() != Exit.DOMAIN || (before % 2 == 0 && before == managersKilled.get())) {
                return result;
            }
            Lab.until(() -> assertThat(managersKilled.get()).isEven());
        }
    }

    /** Starts a command as a process, which can be killed. */
    Process client(Path folder, Map<String, String> environment, String... arguments) throws IOException {
        List<String> words = new ArrayList<>(jvms.dandori());
        words.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(folder.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        root.resolve("clients.log").toFile()));
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder.start();
    }

    /** Kills with SIGKILL, and returns when the victim is back. Every seed in flight feels it. */
    void kill(Kill kill, Sight sight, String node) throws IOException, InterruptedException {
        synchronized (killing) {
            if (sight == Sight.ALONE || kill == Kill.MANAGER) {
                Victim.Command victim = sight == Sight.ALONE ? privateDomain : manager;
                managersKilled.incrementAndGet();
                try {
                    end(victim.process());
                    victim.start();
                } finally {
                    managersKilled.incrementAndGet();
                }
            } else if (kill == Kill.SCHEDULER) {
                Victim scheduler = new Victim.Scheduler(lab.admin());
                scheduler.start();
                end(scheduler.process());
                scheduler.start();
            } else {
                killAgent(agents.get(node), kill == Kill.NODE);
            }
        }
    }

    private static void killAgent(Victim.Command agent, boolean withItsNode) throws IOException, InterruptedException {
        if (withItsNode) {
            // Stopped first, so that it starts no task that would outlive it.
            Tools.run("/bin/sh", "-c", "kill -STOP " + agent.process().pid());
            agent.process().descendants().toList().forEach(ProcessHandle::destroyForcibly);
        }
        end(agent.process());
        if (withItsNode) {
            Thread.sleep(OUTAGE.toMillis());
        }
        agent.start();
    }

    private static void end(ProcessHandle process) {
        process.destroyForcibly();
        Lab.until(() -> assertThat(process.isAlive()).isFalse());
    }

    /** What the processes have printed, in all their lives. */
    String said() throws IOException {
        StringBuilder text = new StringBuilder();
        for (Victim.Command process : processes()) {
            text.append(process.said());
        }
        return text.toString();
    }

    private List<Victim.Command> processes() {
        return Stream.concat(agents.values().stream(), Stream.of(privateDomain, manager))
                .toList();
    }

    @Override
    public void close() throws IOException {
        try (lab) {
            for (Victim.Command process : processes()) {
                process.stop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
