package org.dandori.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.wire.Endpoint;

/** Where {@code domain follow} has found the manager, left for a node's agent to take up, running or not. */
public record NewAddresses(List<String> addresses) {
    private static Path file(Home home, String node) {
        return NodeIdentity.folder(home, node).resolve("new-addresses.json");
    }

    public void leaveFor(Home home, String node) throws IOException {
        PrivateFiles.write(file(home, node), this);
    }

    static boolean areLeftFor(Home home, String node) {
        return Files.exists(file(home, node));
    }

    /** Saves the identity with them first, if there are any. */
    static NodeIdentity takeUp(Home home, NodeIdentity identity) throws IOException {
        Path file = file(home, identity.name());
        Optional<NewAddresses> left = PrivateFiles.read(file, NewAddresses.class);
        if (left.isEmpty()) {
            return identity;
        }
        Endpoint known = identity.credential().endpoint();
        NodeIdentity next = new NodeIdentity(
                identity.credential()
                        .at(known.withAddresses(left.get().addresses).orElse(known)),
                identity.fresh(),
                identity.offer());
        next.save(home);
        Files.delete(file);
        return next;
    }
}
