package org.dandori.startup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Invite;
import org.dandori.remote.install.Build;
import org.dandori.remote.install.Release;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Logins;
import org.dandori.remote.login.SshConfig;
import org.dandori.remote.ssh.HostList;
import org.dandori.remote.ssh.MachineRequest;
import org.dandori.remote.ssh.ManagerHost;
import org.dandori.remote.ssh.NodeAdder;
import org.dandori.remote.ssh.NodeRemover;

/** The commands' one way to what is done over SSH. */
public final class OtherMachines {
    /** As for ssh's {@code -F} (empty for none), {@code -i} and {@code -o}. */
    public record SshOptions(String file, List<String> identities, List<String> options) {
        public static final SshOptions NONE = new SshOptions("", List.of(), List.of());
    }

    /** A host to add. {@code cpus} is 0 for all. */
    public record Planned(String host, int cpus) {}

    /**
     * What became of a host.
     *
     * @param result added, upgraded, restarted, deferred, unchanged or failed
     * @param notes for a failure, its reason alone
     */
    public record Outcome(
            String host,
            String node,
            String result,
            int cpus,
            long memory,
            boolean tunnel,
            List<String> notes,
            List<Check> warnings) {}

    /** Hears from many threads. */
    public interface Reporter {
        void step(String host, String step);

        void done(Outcome outcome);
    }

    /** A manager that runs elsewhere, and the invite by which its first admin logs in. */
    public record Placed(Invite invite, String host, boolean survivesReboot, String command) {}

    private final Home home;
    private final SshOptions options;
    private final Logins logins;

    /** @param asker puts a question, secret or not, to the user; empty where there is nobody */
    public OtherMachines(Home home, SshOptions options, BiFunction<String, Boolean, Optional<String>> asker) {
        this.home = home;
        this.options = options;
        logins = new Logins(asker::apply);
    }

    /** Reads the hosts' names, and connects to nothing. */
    public static List<Planned> plan(List<String> hosts, List<Path> files, Consumer<String> remarks) {
        HostList list = new HostList();
        hosts.forEach(list::add);
        files.forEach(list::addFile);
        list.remarks().forEach(remarks);
        return list.hosts().stream()
                .map(host ->
                        new Planned(host.destination().toString(), host.cpus().orElse(0)))
                .toList();
    }

    public void add(
            Connector connector,
            List<Planned> hosts,
            boolean sudo,
            boolean force,
            Map<String, String> agentOptions,
            Reporter reporter)
            throws IOException, InterruptedException {
        List<HostList.Host> parsed = hosts.stream()
                .map(host -> new HostList.Host(
                        Destination.parse(host.host()),
                        host.cpus() > 0 ? OptionalInt.of(host.cpus()) : OptionalInt.empty()))
                .toList();
        for (Planned host : hosts) {
            remember(host.host());
        }
        try (Release release = release()) {
            NodeAdder.Setting setting =
                    new NodeAdder.Setting(config(), logins, release, sudo, force, agentOptions, false);
            NodeAdder.add(parsed, setting, connector::connect, new Translator(reporter));
        }
    }

    /**
     * Installs this build anew on those of the nodes that were added over SSH, and returns what went wrong, by node.
     *
     * @param build what this one must be
     * @param restart otherwise the agents are left running
     */
    public Map<String, String> reinstall(
            Connector connector, List<String> nodes, String build, boolean restart, BiConsumer<String, String> steps)
            throws IOException, InterruptedException {
        Map<SshOptions, List<HostList.Host>> hosts = new LinkedHashMap<>();
        Map<String, String> nodeAt = new HashMap<>();
        Map<String, String> problems = new ConcurrentSkipListMap<>();
        try (Client client = connector.connect()) {
            for (MachineRequest.Machine machine : machines(client)) {
                if (nodes.contains(machine.node()) && Build.running().id().equals(build)) {
                    nodeAt.put(machine.destination(), machine.node());
                    hosts.computeIfAbsent(optionsFor(machine), key -> new ArrayList<>())
                            .add(new HostList.Host(Destination.parse(machine.destination()), OptionalInt.empty()));
                } else if (nodes.contains(machine.node())) {
                    problems.put(
                            machine.node(),
                            "it gets its files from this command, which is build "
                                    + Build.running().id() + "; use a dandori of the manager's build");
                }
            }
        }
        Reporter reporter = new Reporter() {
            @Override
            public void step(String host, String step) {
                steps.accept(host, step);
            }

            @Override
            public void done(Outcome outcome) {
                if (outcome.result().equals("failed")) {
                    problems.put(
                            nodeAt.getOrDefault(outcome.host(), outcome.host()), String.join("; ", outcome.notes()));
                }
            }
        };
        try (Release release = release()) {
            for (Map.Entry<SshOptions, List<HostList.Host>> group : hosts.entrySet()) {
                NodeAdder.Setting setting = new NodeAdder.Setting(
                        configOf(group.getKey()), logins, release, false, false, Map.of(), !restart);
                NodeAdder.add(group.getValue(), setting, connector::connect, new Translator(reporter));
            }
        }
        return problems;
    }

    private record Translator(Reporter reporter) implements NodeAdder.Listener {
        @Override
        public void progress(HostList.Host host, String step) {
            reporter.step(host.destination().toString(), step);
        }

        @Override
        public void added(HostList.Host host, NodeAdder.Added added) {
            reporter.done(new Outcome(
                    host.destination().toString(),
                    added.node(),
                    added.change().name().toLowerCase(Locale.ROOT),
                    added.cpus(),
                    added.memory(),
                    added.tunnel(),
                    added.remarks(),
                    added.warnings()));
        }

        @Override
        public void failed(HostList.Host host, String problem) {
            reporter.done(
                    new Outcome(host.destination().toString(), "", "failed", 0, 0, false, List.of(problem), List.of()));
        }
    }

    /** The nodes that were installed over SSH, with those whose adding failed part of the way. */
    public static List<String> installed(Client client) throws IOException {
        return machines(client).stream().map(MachineRequest.Machine::node).toList();
    }

    static List<MachineRequest.Machine> machines(Client client) throws IOException {
        return client.call(new MachineRequest.ListMachines()).machines();
    }

    /** Stops and deletes a node's agent, with the ssh options that added it unless others were given. */
    public void uninstall(Client client, String node) throws IOException {
        for (MachineRequest.Machine machine : machines(client)) {
            if (machine.node().equals(node)) {
                NodeRemover.uninstall(client, machine, configFor(machine), logins);
                Files.deleteIfExists(optionsFile(machine.destination()));
            }
        }
    }

    SshConfig configFor(MachineRequest.Machine machine) throws IOException {
        return configOf(optionsFor(machine));
    }

    Home home() {
        return home;
    }

    SshOptions options() {
        return options;
    }

    private SshOptions optionsFor(MachineRequest.Machine machine) throws IOException {
        return options.equals(SshOptions.NONE)
                ? PrivateFiles.read(optionsFile(machine.destination()), SshOptions.class)
                        .orElse(options)
                : options;
    }

    // Kept by this account and not by the manager: an option can name a command to run here.
    private void remember(String host) throws IOException {
        if (options.equals(SshOptions.NONE)) {
            Files.deleteIfExists(optionsFile(host));
        } else {
            PrivateFiles.write(optionsFile(host), options);
        }
    }

    private Path optionsFile(String host) {
        return home.shared().resolve("ssh").resolve(UUID.nameUUIDFromBytes(host.getBytes(UTF_8)) + ".json");
    }

    /** @param startOptions for {@code domain start} on that host */
    public Placed placeManager(String host, List<String> startOptions, Consumer<String> progress) throws IOException {
        try (Release release = release()) {
            ManagerHost.Started started =
                    ManagerHost.start(Destination.parse(host), config(), logins, release, startOptions, progress);
            return new Placed(started.invite(), started.host(), started.survivesReboot(), started.command());
        }
    }

    Release release() {
        return new Release(System.getProperty("java.class.path"), "org.dandori.cli.Main", home.local("uploads"));
    }

    Logins logins() {
        return logins;
    }

    SshConfig config() {
        return configOf(options);
    }

    private static SshConfig configOf(SshOptions options) {
        return new SshConfig(options.file(), options.identities(), options.options());
    }
}
