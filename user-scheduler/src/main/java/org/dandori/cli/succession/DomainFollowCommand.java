package org.dandori.cli.succession;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.cli.CommandFailure;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Subcommand;
import org.dandori.cli.domain.DomainStartCommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Endpoint;
import org.dandori.startup.LocalAgents;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Tell this account's login and agents where their manager is now.",
            "It needs no invite. Only a manager with the key that they know is followed. As root it also tells the"
                    + " machine's service."
        },
        footer = {"dandori domain follow server2:7470", "sudo dandori domain follow server2:7470"})
public final class DomainFollowCommand extends Subcommand {
    private static final Path SERVICE_HOME = Path.of("/var/lib/dandori-agent");

    @Parameters(
            arity = "1..*",
            paramLabel = "HOST:PORT",
            description = "As 'domain restore' or 'domain move' printed it.")
    List<String> typed = new ArrayList<>();

    @Option(names = "--node", paramLabel = "NAME", description = "Tell only this node's agent.")
    String node = "";

    @Override
    protected int run(Context context) throws IOException {
        List<String> addresses = typed.stream().map(DomainStartCommand::address).toList();
        Home home = context.home();
        Map<String, Boolean> answered = new LinkedHashMap<>();
        Optional<RecordedDomain> login =
                home.domain().filter(domain -> node.isEmpty() && domain.host().isEmpty());
        if (login.isPresent()) {
            answered.put("your login", follow(home, login.get(), addresses));
        }
        List<Home> homes = new ArrayList<>(List.of(home));
        if (!context.environment().containsKey(Home.VARIABLE) && Files.isWritable(SERVICE_HOME)) {
            homes.add(Home.at(SERVICE_HOME, home.host()));
        }
        for (Home each : homes) {
            LocalAgents.follow(each, node, addresses).forEach((name, found) -> answered.put("the node " + name, found));
        }
        if (answered.isEmpty()) {
            throw new CommandFailure(
                    Exit.DOMAIN, "this account has no login and no agent here; for a service, repeat this with sudo");
        }
        String where = String.join(" or ", addresses);
        if (!answered.containsValue(true)) {
            throw new CommandFailure(
                    Exit.DOMAIN,
                    "the manager of " + String.join(" or ", answered.keySet()) + " does not answer at " + where
                            + "; nothing was changed");
        }
        answered.forEach((who, found) -> context.say(
                found
                        ? "Pointed " + who + " to " + where + "."
                        : "Left " + who + " as it is: its manager is another."));
        return Exit.DONE;
    }

    private static boolean follow(Home home, RecordedDomain login, List<String> addresses) throws IOException {
        Endpoint known = login.credential().endpoint().remote();
        Endpoint there = known.withAddresses(addresses);
        if (!Dialer.answers(there)) {
            return false;
        }
        try (Client client = Client.connect(login.credential().at(there))) {
            Credential welcomed = login.credential().welcomed(client.welcome());
            home.record(new RecordedDomain(
                    "", welcomed.at(there.orElse(welcomed.endpoint().remote()))));
        }
        return true;
    }
}
