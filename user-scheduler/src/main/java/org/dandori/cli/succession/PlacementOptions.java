package org.dandori.cli.succession;

import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Values;
import org.dandori.cli.domain.DomainStartCommand;
import org.dandori.internal.text.InputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How the domain is to run on the machine that it comes to. */
final class PlacementOptions {
    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Where the new manager listens. Default: the same port as before.")
    @Nullable
    String listen;

    @Option(
            names = "--no-local-node",
            description = "Run no tasks on the new manager's machine. Default: as on the old one.")
    boolean noLocalNode;

    /** Empty for the default. */
    String address() {
        if ("off".equals(listen)) {
            throw new InputException(
                    "--listen needs an address here; 'dandori domain start --listen off' closes it later");
        }
        return listen == null ? "" : Values.parse("--listen", listen, DomainStartCommand::address);
    }

    List<String> words() {
        List<String> words = new ArrayList<>(noLocalNode ? List.of("--no-local-node") : List.of());
        if (listen != null) {
            words.add("--listen=" + address());
        }
        return words;
    }
}
