package org.dandori.manager.server.succession;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.server.disk.ManagerFolder;
import org.jspecify.annotations.Nullable;

/**
 * What is left in a home whose manager has been replaced. Stored, so add fields and rename none.
 *
 * @param listen where that manager listened; empty if it was private
 * @param ticket lets the successor of a move start; empty after a restore
 * @param node the credential of that manager's own node, if it had one
 */
public record Forwarding(
        String listen,
        ManagerTerm successor,
        String ticket,
        @Nullable Credential node) {
    public static Path file(Home home) {
        return home.local().resolve("forwarding.json");
    }

    public static Optional<Forwarding> read(Home home) throws IOException {
        return PrivateFiles.read(file(home), Forwarding.class);
    }

    static void delete(Home home) throws IOException {
        Files.deleteIfExists(file(home));
    }

    public Forwarding withNode(@Nullable Credential credential) {
        return new Forwarding(listen, successor, ticket, credential);
    }

    /** Turns the home from the domain's into a user's. The manager has been closed. It can be repeated. */
    public void install(Home home) throws IOException {
        PrivateFiles.write(file(home), this);
        Optional<RecordedDomain> own = home.domain().filter(domain -> domain.runsAt(home));
        if (own.isPresent()) {
            home.record(new RecordedDomain(
                    "", own.get().credential().at(successor.endpoint()).knowing(successor)));
        }
        // Where no release would start it.
        ManagerFolder.setAside(home);
    }
}
