package org.dandori.remote.ssh;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.protocol.doctor.ExamineNode;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.remote.install.InstallTarget;
import org.dandori.remote.install.Release;
import org.dandori.remote.install.ServiceFolder;
import org.dandori.remote.login.Destination;
import org.dandori.remote.login.Hop;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.login.SshException;
import org.dandori.remote.ssh.MachineRequest.Machine;
import org.dandori.remote.ssh.NodeAdder.Added;
import org.dandori.remote.ssh.NodeAdder.Change;

/** Makes one machine a node, or brings one that already is up to date. Every step can be repeated. */
final class NodeInstaller {
    static final String AGENT = "agent";

    private static final Duration JOIN_PATIENCE = Duration.ofSeconds(90);
    private static final Duration LEAVE_PATIENCE = Duration.ofSeconds(5);
    private static final Duration INVITE_LIFE = Duration.ofMinutes(15);
    private static final int POLLS_BETWEEN_LOOKS = 10;

    private final NodeAdder.Setting setting;
    private final NodeListing listing;
    private final Client client;
    private final HostList.Host host;
    private final Consumer<String> progress;
    private final List<String> remarks = new ArrayList<>();
    private boolean tunnelled;

    NodeInstaller(
            NodeAdder.Setting setting,
            NodeListing listing,
            Client client,
            HostList.Host host,
            Consumer<String> progress) {
        this.setting = setting;
        this.listing = listing;
        this.client = client;
        this.host = host;
        this.progress = progress;
    }

    Added run() throws IOException, InterruptedException {
        Destination destination = host.destination();
        progress.accept("connecting");
        List<Hop> route = setting.config().route(destination);
        try (SshConnection connection = setting.logins().open(route)) {
            InstallTarget login = InstallTarget.survey(connection, false);
            Optional<String> twin = listing.claim(login.identity(), destination);
            if (twin.isPresent()) {
                return new Added(
                        "", Change.UNCHANGED, 0, 0, false, List.of("the same machine as " + twin.get()), List.of());
            }
            boolean system = setting.sudo()
                    || listing.machineAt(destination).map(Machine::system).orElse(false);
            InstallTarget site = system ? InstallTarget.survey(connection.asRoot(setting.logins()), true) : login;
            Optional<ServiceFolder> running = runningAgent(site);
            Optional<ServiceFolder> superseded = system ? runningAgent(login) : Optional.empty();
            String name = running.or(() -> superseded)
                    .map(slot -> slot.purpose().name())
                    .or(() -> listing.machineAt(destination).map(Machine::node))
                    .orElseGet(() -> listing.newName(destination, site.host()));
            InstallTarget.Program program = site.upload(setting.release(), Release.Part.AGENT, progress);
            if (superseded.isPresent()) {
                requireIdle(name, "become a service");
                client.call(new DomainRequest.RemoveNode(name));
                NodeRemover.erase(superseded.get(), true);
            }
            ServiceFolder slot = running.isPresent() ? running.get() : slotFor(site, name);
            Machine machine = describe(name, system);
            tunnelled = machine.tunnelPort() > 0;
            client.call(new MachineRequest.SetMachine(machine));
            ServiceFolder.State state = configure(slot, program, machine).state();
            Optional<NodeStatus> before = listing.node(name);
            boolean up = state != ServiceFolder.State.STOPPED
                    && before.map(NodeStatus::up).orElse(false);
            if ((up && state == ServiceFolder.State.CURRENT) || (setting.filesOnly() && running.isPresent())) {
                return added(machine, Change.UNCHANGED);
            }
            if (up && !setting.force() && !before.get().running().isEmpty()) {
                slot.write("upgrade", "");
                remarks.add(
                        "it is busy, and restarts when it next has no task; 'dandori node upgrade' need not wait for that, and --force restarts it now");
                return added(machine, Change.DEFERRED);
            }
            Invite invite = invite(name);
            Endpoint manager = findWay(connection, route, login, machine, invite.endpoint());
            start(slot, new Invite(manager, invite.secret()));
            if (!program.ownJava() && before.isEmpty()) {
                remarks.add("it had no Java 17, so it got one");
            }
            return added(machine, before.isEmpty() ? Change.ADDED : up ? Change.UPGRADED : Change.RESTARTED);
        }
    }

    /** This domain's agent, if one runs there under the site's account. */
    private Optional<ServiceFolder> runningAgent(InstallTarget site) throws IOException {
        for (ServiceFolder slot : site.slots()) {
            if (slot.runsHere() && slot.purpose().role().equals(AGENT)) {
                if (slot.purpose().domain().equals(client.welcome().domain())) {
                    return Optional.of(slot);
                }
                if (!setting.force()) {
                    throw new SshException("it is the node " + slot.purpose().name()
                            + " of another domain; remove it from that one, or take it over with --force");
                }
                // The program stays: hosts that share the home may be uploading to it.
                NodeRemover.erase(slot, false);
            }
        }
        return Optional.empty();
    }

    private void requireIdle(String name, String purpose) throws IOException {
        if (!setting.force()
                && listing.node(name).map(node -> !node.running().isEmpty()).orElse(false)) {
            throw new SshException(
                    "it is running tasks, and must restart to " + purpose + "; drain it first, or add --force");
        }
    }

    private ServiceFolder slotFor(InstallTarget site, String name) throws IOException {
        return site.claim(new ServiceFolder.Purpose(AGENT, client.welcome().domain(), name), name);
    }

    /** Options that this command leaves out stay as an earlier one set them. */
    private Machine describe(String name, boolean system) {
        Optional<Machine> earlier = listing.machine(name);
        Map<String, String> options =
                new TreeMap<>(earlier.map(Machine::options).orElse(Map.of()));
        if (system && !earlier.map(Machine::system).orElse(false)) {
            options.put("--accept", "accounts");
        }
        host.cpus().ifPresent(cpus -> options.put("--cpus", Integer.toString(cpus)));
        options.putAll(setting.agentOptions());
        return new Machine(
                name,
                host.destination().toString(),
                system,
                options,
                earlier.map(Machine::tunnelPort).orElse(0));
    }

    private static ServiceFolder.Status configure(ServiceFolder slot, InstallTarget.Program program, Machine machine)
            throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("agent", "--join-file", slot.file("invite"), "--name", machine.node()));
        new TreeMap<>(machine.options())
                .forEach((flag, value) -> arguments.add(value.isEmpty() ? flag : flag + "=" + value));
        Map<String, String> variables = new TreeMap<>();
        if (machine.system()) {
            // Other accounts' tasks must be able to pass through it, which root's home forbids.
            variables.put("DANDORI_HOME", "/var/lib/dandori-agent");
        }
        return slot.configure(
                program,
                variables,
                slot.agentOptions("-D" + AgentUpgrade.PROPERTY + "=" + slot.file("upgrade")),
                arguments);
    }

    private Invite invite(String name) throws IOException {
        return Invite.parse(client.call(new ManagerRequest.InviteNode(name, INVITE_LIFE.toSeconds(), 1))
                .invite());
    }

    /** The manager as the node is to dial it: directly where that works, else at the end of a tunnel. */
    private Endpoint findWay(
            SshConnection connection, List<Hop> route, InstallTarget login, Machine machine, Endpoint manager)
            throws IOException {
        progress.accept("finding a way to the manager");
        // The loopback listener of a private domain changes its port with every start.
        boolean listens = !client.call(new ManagerRequest.GetInfo()).listen().isEmpty();
        List<String> direct = listens ? ReachProbe.addresses(connection, manager) : List.of();
        if (direct.isEmpty()) {
            try {
                Tunnels.Open open = Tunnels.open(client, machine, new SavedLogin(route, connection.hostKeys()), login);
                tunnelled = true;
                if (open.keyAdded()) {
                    remarks.add("its ~/.ssh/authorized_keys got a key that can only open that tunnel");
                }
                return manager.withAddresses(List.of(Endpoint.address("127.0.0.1", open.port())));
            } catch (SshException e) {
                // A server that forwards nothing has also kept us from trying the direct way; the agent still can.
                if (!listens || e.kind() != SshException.Kind.FORWARDING_REFUSED) {
                    throw e;
                }
            }
        }
        if (tunnelled) {
            tunnelled = false;
            client.call(new MachineRequest.SetMachine(machine.withTunnel(0)));
            login.authorize(Tunnels.tag(client, machine.node()), "");
        }
        // The others stay as spares, for when the manager's address changes and its name does not.
        return manager.withAddresses(Stream.concat(direct.stream(), manager.remote().addresses().stream())
                .distinct()
                .toList());
    }

    private void start(ServiceFolder slot, Invite invite) throws IOException, InterruptedException {
        String name = slot.purpose().name();
        progress.accept("starting the agent");
        if (slot.runsHere()) {
            slot.stop();
            long deadline = System.nanoTime() + LEAVE_PATIENCE.toNanos();
            while (listing.isUp(name) && System.nanoTime() - deadline < 0) {
                Thread.sleep(NodeListing.REFRESH.toMillis());
            }
        } else if (listing.isUp(name)) {
            throw new SshException("the node " + name + " is up, but not on the machine that answers to this name now;"
                    + " 'dandori node remove " + name + "' frees the name");
        }
        Optional<String> failure = join(slot, invite);
        // The name belongs to a credential that the machine has lost, with a wiped disk or home.
        if (failure.isPresent()
                && PlainNames.saysTaken(failure.get())
                && listing.machine(name).isPresent()) {
            client.call(new DomainRequest.RemoveNode(name));
            failure = join(slot, new Invite(invite.endpoint(), invite(name).secret()));
        }
        if (failure.isPresent()) {
            throw new SshException(failure.get() + " (its log: " + slot.file("log") + ")");
        }
    }

    /** Returns why the agent did not join, if it did not. */
    private Optional<String> join(ServiceFolder slot, Invite invite) throws IOException, InterruptedException {
        slot.write("invite", invite.text());
        String boot = slot.restart();
        long deadline = System.nanoTime() + JOIN_PATIENCE.toNanos();
        for (int polls = 1; !listing.isUp(slot.purpose().name()); polls++) {
            if (polls % POLLS_BETWEEN_LOOKS == 0) {
                ServiceFolder.Status status = slot.status();
                if (status.state() == ServiceFolder.State.STOPPED) {
                    return Optional.of("the agent stopped: " + status.lastWords());
                }
                if (System.nanoTime() - deadline > 0) {
                    return Optional.of("the agent has not joined yet, and keeps trying: " + status.lastWords());
                }
            }
            Thread.sleep(NodeListing.REFRESH.toMillis());
        }
        slot.delete("invite");
        if (boot.isEmpty()) {
            remarks.add("it offers neither systemd nor cron, so add it again after a reboot");
        }
        return Optional.empty();
    }

    private Added added(Machine machine, Change change) throws IOException {
        NodeStatus node = listing.node(machine.node())
                .orElseThrow(() -> new SshException("it was removed while it was being added"));
        return new Added(
                node.name(),
                change,
                node.inventory().cpus(),
                node.inventory().memory(),
                tunnelled,
                remarks,
                warnings(node));
    }

    private List<Check> warnings(NodeStatus node) throws IOException {
        try {
            return Ability.DOCTOR.isIn(client.welcome().abilities())
                    ? client.call(new ExamineNode(node.name())).warnings()
                    : List.of();
        } catch (RefusedException unexamined) {
            // It has been added all the same. A busy node's agent is still the old one.
            return List.of();
        }
    }
}
