package org.dandori.internal.home;

import org.dandori.internal.wire.Credential;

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

    /** The credential, without the Unix socket where that is on another host. */
    public Credential from(Home home) {
        return host.isEmpty() || runsAt(home)
                ? credential
                : credential.at(credential.endpoint().remote());
    }
}
