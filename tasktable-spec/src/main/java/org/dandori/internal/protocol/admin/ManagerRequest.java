package org.dandori.internal.protocol.admin;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;

/** A request about the manager itself: who may connect to it, where, and its files. */
public sealed interface ManagerRequest<R> extends Request<R> {
    /**
     * Admins.
     *
     * @param node the only name that the node may take; empty for any
     * @param seconds how long the invite is good for; 0 for a day
     * @param uses how many nodes it admits; 0 for one
     */
    record InviteNode(String node, double seconds, int uses) implements ManagerRequest<Invited> {}

    /** Admins, or the user themselves for another machine. The user must exist. Otherwise as {@link InviteNode}. */
    record InviteUser(String user, double seconds, int uses) implements ManagerRequest<Invited> {}

    /** @param remote whether it names an address beyond the manager's own machine */
    record Invited(String invite, double seconds, int uses, boolean remote) {}

    /**
     * Admins, or the user themselves. Voids the user's credentials and the invites for them or by them, and cuts their
     * connections. Their jobs go on. The manager's own account keeps the credential in its home.
     */
    record RevokeUser(String user) implements ManagerRequest<Revoked> {}

    /** Admins. Voids every invite that is still open. */
    record RevokeInvites() implements ManagerRequest<Revoked> {}

    /** How many were voided. */
    record Revoked(int credentials, int invites) {}

    /**
     * Admins. Opens the domain to the network, from now on and after restarts.
     *
     * @param address {@code HOST:PORT}; an empty host is every interface, port 0 any; {@code off} stops listening
     */
    record Listen(String address) implements ManagerRequest<Info> {}

    /** Any user. */
    record GetInfo() implements ManagerRequest<Info>, Request.Reading {}

    /**
     * @param founder the user whose account runs the manager
     * @param listen the address bound; empty in a private domain
     * @param addresses those that invites carry
     * @param freeBytes on the store's disk
     */
    record Info(
            String domain,
            long epoch,
            String founder,
            String host,
            long pid,
            String product,
            double started,
            String listen,
            List<String> addresses,
            String pin,
            String folder,
            long storeBytes,
            long freeBytes,
            int connections) {}

    /** Admins. The manager answers, then stops. Tasks on other nodes run on within their lease. */
    record StopManager() implements ManagerRequest<Done> {}

    /** Admins. The stream is a zip archive of all that the manager keeps, its private key included. */
    record Backup() implements ManagerRequest<Done>, Request.Download<Done> {}
}
