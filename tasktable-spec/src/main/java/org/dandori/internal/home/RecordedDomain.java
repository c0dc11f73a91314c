package org.dandori.internal.home;

import java.io.IOException;
import java.util.Optional;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.internal.wire.Welcome;

/**
 * The domain that an account's commands talk to.
 *
 * @param host the host on which this account runs the manager itself; empty for a domain that it logged in to
 */
public record RecordedDomain(String host, Credential credential) {
    /** Whether the manager is this host's to start. Any other host must not start a second one. */
    public boolean runsAt(Home home) {
        return host.equals(home.host());
    }

    /** Records where a login's manager is, if its welcome shows that it has moved, was restored or has a new key. */
    public void follow(Home home, Welcome welcome) {
        ManagerTerm term = welcome.term();
        try {
            if (host.isEmpty()
                    && ((term != null && term.follows(credential.term())) || credential.isOutdatedBy(welcome))
                    && home.domain().equals(Optional.of(this))) {
                home.record(new RecordedDomain(host, credential.welcomed(welcome)));
            }
        } catch (IOException readOnly) {
            // The way that was just taken serves, and the next connection tries again.
        }
    }

    /** The credential, without the Unix socket where that is on another host. */
    public Credential from(Home home) {
        return host.isEmpty() || runsAt(home)
                ? credential
                : credential.at(credential.endpoint().remote());
    }
}
