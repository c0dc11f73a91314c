package org.dandori.internal.wire;

import org.jspecify.annotations.Nullable;

/**
 * A lasting right to connect to a domain.
 *
 * @param domain the domain's id; empty until first welcomed
 * @param invite the secret of the invite that is still to be redeemed; empty afterwards
 * @param node a node's name; empty for a user
 * @param term the latest manager that it has met; null if that is the one that founded the domain
 * @param spentInvite the hash of the last invite that it was given, to know that one again
 */
public record Credential(
        Endpoint endpoint,
        String domain,
        String token,
        String invite,
        String node,
        @Nullable ManagerTerm term,
        String spentInvite) {
    public Credential(
            Endpoint endpoint, String domain, String token, String invite, String node, @Nullable ManagerTerm term) {
        this(endpoint, domain, token, invite, node, term, "");
    }

    public Credential(Endpoint endpoint, String domain, String token, String invite, String node) {
        this(endpoint, domain, token, invite, node, null);
    }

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
        Credential placed = placedBy(welcome);
        return placed.isOutdatedBy(welcome)
                ? placed.at(new Endpoint(placed.endpoint.addresses(), welcome.pin()))
                : placed;
    }

    /** Whether the manager has a later key than the one that is pinned here. */
    public boolean isOutdatedBy(Welcome welcome) {
        return !welcome.pin().isEmpty()
                && !endpoint.pin().isEmpty()
                && !welcome.pin().equals(endpoint.pin());
    }

    private Credential placedBy(Welcome welcome) {
        String spent = invite.isEmpty() ? spentInvite : Secrets.hash(invite);
        Credential joined = new Credential(endpoint, welcome.domain(), token, "", welcome.node(), term, spent);
        ManagerTerm later = welcome.term();
        if (later == null || !later.follows(term)) {
            return joined;
        }
        // An invite's addresses were chosen for its holder, and a tunnel leads to whichever manager keeps it.
        boolean oursFirst = domain.isEmpty() || endpoint.isLocal();
        Endpoint both =
                oursFirst ? endpoint.orElse(later.endpoint()) : later.endpoint().orElse(endpoint);
        return joined.at(both).knowing(later);
    }

    public Credential knowing(@Nullable ManagerTerm manager) {
        return new Credential(endpoint, domain, token, invite, node, manager, spentInvite);
    }

    public Credential withToken(String other) {
        return new Credential(endpoint, domain, other, invite, node, term, spentInvite);
    }

    /** As it is, but knowing the invite for one of its own domain's. */
    public Credential given(Invite later) {
        return new Credential(later.endpoint(), domain, token, invite, node, term, Secrets.hash(later.secret()));
    }

    public Credential at(Endpoint other) {
        return new Credential(other, domain, token, invite, node, term, spentInvite);
    }

    @Override
    public String toString() {
        return "a credential for " + endpoint.addresses();
    }
}
