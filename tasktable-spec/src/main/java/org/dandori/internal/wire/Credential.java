package org.dandori.internal.wire;

/**
 * A lasting right to connect to a domain.
 *
 * @param domain the domain's id; empty until first welcomed
 * @param invite the secret of the invite that is still to be redeemed; empty afterwards
 * @param node a node's name; empty for a user
 */
public record Credential(Endpoint endpoint, String domain, String token, String invite, String node) {
    public static Credential of(Endpoint endpoint, String token) {
        return new Credential(endpoint, "", token, "", "");
    }

    /**
     * The first connection with this credential redeems the invite. The token is made here, not by the manager, so one
     * who saves it before connecting loses nothing with a lost reply.
     */
    public static Credential forUser(Invite invite) {
        return forNode(invite, "");
    }

    /** As {@link #forUser}, taking a node's name. */
    public static Credential forNode(Invite invite, String name) {
        return new Credential(invite.endpoint(), "", Secrets.fresh(), invite.secret(), name);
    }

    /** What to keep once the manager has accepted it. */
    public Credential welcomed(Welcome welcome) {
        return new Credential(endpoint, welcome.domain(), token, "", welcome.node());
    }

    public Credential at(Endpoint other) {
        return new Credential(other, domain, token, invite, node);
    }

    @Override
    public String toString() {
        return "a credential for " + endpoint.addresses();
    }
}
