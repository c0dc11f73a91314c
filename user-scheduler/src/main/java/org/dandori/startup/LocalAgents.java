package org.dandori.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.dandori.agent.Agent;
import org.dandori.agent.AgentOptions;
import org.dandori.agent.NewAddresses;
import org.dandori.agent.NodeIdentity;
import org.dandori.agent.Offer;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.extension.Host;
import org.dandori.agent.owner.Pauses;
import org.dandori.agent.parallel.JobAccess;
import org.dandori.agent.parallel.Ranks;
import org.dandori.agent.ring.RingExtension;
import org.dandori.agent.slurm.SlurmRuns;
import org.dandori.agent.upgrade.Rehearsal;
import org.dandori.files.node.NodeFiles;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Invite;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.remote.login.LocalPrograms;
import org.dandori.remote.ssh.AgentUpgrade;
import org.jspecify.annotations.Nullable;

/** Starts agents, and pauses those on this machine. */
public final class LocalAgents {
    private static final List<Function<Host, Extension>> EXTENSIONS = List.of(
            RingExtension::new,
            NodeFiles::new,
            host -> new JobAccess(host, "org.dandori.cli.Main"),
            Ranks::new,
            SlurmRuns::new);

    private LocalAgents() {}

    /** What the {@code agent} command was told. A null keeps the last start's choice, unless there is an invite. */
    public record Choices(
            @Nullable Invite invite,
            @Nullable String name,
            @Nullable Integer cpus,
            @Nullable Long memory,
            @Nullable Double speed,
            @Nullable String group,
            @Nullable List<String> labels,
            @Nullable Accept accept,
            @Nullable Boolean dedicated,
            @Nullable Long logLimit) {
        Offer over(Offer base) {
            return new Offer(
                    cpus != null ? cpus : base.cpus(),
                    memory != null ? memory : base.memory(),
                    speed != null ? speed : base.speed(),
                    group != null ? group : base.group(),
                    labels != null ? labels : base.labels(),
                    accept != null ? accept : base.accept(),
                    dedicated != null ? dedicated : base.dedicated(),
                    logLimit != null ? logLimit : base.logLimit());
        }
    }

    /** Measures this machine in the background, so that an agent started soon after joins at once. */
    public static void warmUp(Home home) {
        Threads.start("agent-warm-up", () -> Agent.warmUp(home));
    }

    /** The agent in the manager's own process. Returns at once. */
    public static Agent local(Home home, Credential credential, Consumer<String> log) throws IOException {
        NodeIdentity identity = new NodeIdentity(credential, null, Offer.MEASURED);
        return Agent.start(
                new AgentOptions(home, identity, true, System.getenv(), EXTENSIONS, AgentOptions.GRACE, log));
    }

    /** Runs an agent until this thread is interrupted, or until the manager turns the node away, and then says why. */
    public static Optional<String> serve(
            Home home, Choices choices, Map<String, String> environment, Consumer<String> log) throws IOException {
        List<Function<Host, Extension>> extensions = new ArrayList<>(EXTENSIONS);
        AgentUpgrade.of(Thread.currentThread()).ifPresent(upgrade -> extensions.add(0, host -> upgrade));
        AgentOptions options = new AgentOptions(
                home, identity(home, choices), false, environment, extensions, AgentOptions.GRACE, log);
        try (Agent agent = Agent.start(options)) {
            try {
                return agent.awaitEnd();
            } catch (InterruptedException told) {
                log.accept("leaving the domain");
                return Optional.empty();
            }
        }
    }

    /** What a running agent asks of the build that is to replace it. */
    public static Record rehearse(Home home, Choices choices) throws IOException {
        return Rehearsal.perform(identity(home, choices).credential());
    }

    private static NodeIdentity identity(Home home, Choices choices) throws IOException {
        Invite invite = choices.invite();
        String name = choices.name() != null
                ? choices.name()
                : invite != null ? PlainNames.tidy(home.host()) : onlyName(home);
        if (!PlainNames.tidy(name).equals(name)) {
            throw new InputException(Printable.quote(name)
                    + " cannot be a node's name: use up to 63 letters, digits, dots, dashes and underscores");
        }
        Optional<NodeIdentity> stored = NodeIdentity.load(home, name);
        if (invite != null) {
            Offer offer = choices.over(Offer.MEASURED);
            return stored.map(
                            known -> known.reinvited(invite).remembering(known).offering(offer))
                    .orElseGet(() -> NodeIdentity.invited(invite, name, offer));
        }
        return stored.map(known -> known.offering(choices.over(known.offer())))
                .orElseThrow(() -> new InputException(name
                        + " has not joined a domain; get an invite with 'dandori node invite', and pass it to --join"));
    }

    private static String onlyName(Home home) throws IOException {
        List<String> names = NodeIdentity.names(home).stream()
                .filter(name -> NodeIdentity.isStored(home, name))
                .toList();
        if (names.size() > 1) {
            throw new InputException(
                    "this machine has joined as " + String.join(" and ", names) + "; choose one with --name");
        }
        return names.isEmpty() ? home.host() : names.get(0);
    }

    /** The process of each agent that this account runs here, by its node. */
    public static Map<String, Long> running(Home home) throws IOException {
        Map<String, Long> processes = new TreeMap<>();
        for (String name : NodeIdentity.names(home)) {
            ProcessLock.holder(Agent.lockFile(home, name)).ifPresent(pid -> processes.put(name, pid));
        }
        return processes;
    }

    /**
     * Makes this machine's agents yield at once: the account's own if one runs, or else those of other accounts.
     *
     * @param time null for until {@link #resumeHere}
     * @return the names of the account's own nodes here
     */
    public static List<String> pauseHere(Home home, @Nullable Duration time) throws IOException {
        List<String> running = List.copyOf(running(home).keySet());
        boolean others = Files.isDirectory(Pauses.MACHINE_FOLDER) && Pauses.isHeeded();
        if (running.isEmpty() && !others) {
            throw new InputException(
                    "no agent that yields to an owner runs on this machine; to pause another node, name it");
        }
        Pauses.begin(running.isEmpty() ? openPause() : Agent.pauseFile(home), time);
        return running;
    }

    /** Says whether this account had paused the machine. */
    public static boolean resumeHere(Home home) throws IOException {
        boolean own = Files.deleteIfExists(Agent.pauseFile(home));
        boolean open = Files.deleteIfExists(openPause());
        return own || open;
    }

    /**
     * Gives this home's agents the addresses at which their own manager answers.
     *
     * @param only a node's name; empty for all
     * @return whether it answered, by node
     */
    public static Map<String, Boolean> follow(Home home, String only, List<String> addresses) throws IOException {
        Map<String, Boolean> answered = new TreeMap<>();
        for (String name : NodeIdentity.names(home)) {
            Optional<NodeIdentity> identity =
                    only.isEmpty() || only.equals(name) ? NodeIdentity.load(home, name) : Optional.empty();
            if (identity.isPresent()) {
                answered.put(
                        name,
                        Dialer.answers(identity.get().credential().endpoint().withAddresses(addresses)));
                if (answered.getOrDefault(name, false)) {
                    new NewAddresses(addresses).leaveFor(home, name);
                }
            }
        }
        return answered;
    }

    /** Deletes all that a stopped agent kept on this machine. */
    public static void forget(Home home, String name) throws IOException {
        if (!NodeIdentity.names(home).contains(name)) {
            return;
        }
        if (ProcessLock.holder(Agent.lockFile(home, name)).isPresent()) {
            throw new InputException("the agent of " + name + " is running");
        }
        // Tasks may have left folders that even their owner cannot write to.
        String folder = NodeIdentity.folder(home, name).toString();
        LocalPrograms.run(List.of("chmod", "-R", "u+rwX", folder));
        LocalPrograms.run(List.of("rm", "-rf", folder)).orFail("cannot delete " + folder);
        if (NodeIdentity.names(home).isEmpty()) {
            Files.deleteIfExists(home.local().resolve("speed.json"));
        }
    }

    private static Path openPause() {
        return Pauses.MACHINE_FOLDER.resolve(System.getProperty("user.name"));
    }
}
