package org.dandori.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.Secrets;
import org.jspecify.annotations.Nullable;

/**
 * Which node an agent is. It is kept per host and per name, so that hosts can share a home and agents a host.
 *
 * @param fresh a credential made from a new invite, to be used if the manager no longer takes the other
 */
public record NodeIdentity(Credential credential, @Nullable Credential fresh, Offer offer) {
    private static final String FILE = "identity.json";

    public String name() {
        return credential.node();
    }

    /** The folder of all that a node's agent keeps. */
    public static Path folder(Home home, String name) {
        return home.local("agent").resolve(name);
    }

    /** The nodes that have had an agent in this home, on this host. */
    public static List<String> names(Home home) throws IOException {
        try (Stream<Path> folders = Files.list(home.local("agent"))) {
            return folders.filter(Files::isDirectory)
                    .map(folder -> folder.getFileName().toString())
                    .sorted()
                    .toList();
        }
    }

    public static Optional<NodeIdentity> load(Home home, String name) throws IOException {
        return PrivateFiles.read(folder(home, name).resolve(FILE), NodeIdentity.class);
    }

    public static boolean isStored(Home home, String name) {
        return Files.exists(folder(home, name).resolve(FILE));
    }

    public static NodeIdentity invited(Invite invite, String name, Offer offer) {
        return new NodeIdentity(Credential.forNode(invite, name), null, offer);
    }

    /** The same node, given a new invite. To its own domain that brings just the manager's present address. */
    public NodeIdentity reinvited(Invite invite) {
        Credential invited = Credential.forNode(invite, name());
        Endpoint known = credential.endpoint();
        Endpoint there = known.withAddresses(invite.endpoint().addresses());
        if (invite.endpoint().pin().equals(known.pin())) {
            return new NodeIdentity(credential.given(invite), invited, offer);
        } else if (Secrets.hash(invite.secret()).equals(credential.spentInvite())) {
            // The manager's key has been replaced since, and the old one is not to be trusted again.
            return new NodeIdentity(credential.at(there), null, offer);
        }
        // A manager with a new key still answers to the one before.
        return !known.pin().isEmpty() && Dialer.answers(there.remote())
                ? new NodeIdentity(credential.given(invite), invited, offer)
                : new NodeIdentity(invited, null, offer);
    }

    /** A service shows its first invite at every start, whose addresses the manager may long have left. */
    public NodeIdentity remembering(NodeIdentity before) {
        Endpoint both = credential.endpoint().orElse(before.credential.endpoint());
        return credential.token().equals(before.credential.token())
                ? new NodeIdentity(credential.at(both), fresh, offer)
                : this;
    }

    public NodeIdentity offering(Offer other) {
        return new NodeIdentity(credential, fresh, other);
    }

    void save(Home home) throws IOException {
        PrivateFiles.write(folder(home, name()).resolve(FILE), this);
    }

    void delete(Home home) throws IOException {
        Files.deleteIfExists(folder(home, name()).resolve(FILE));
    }
}
