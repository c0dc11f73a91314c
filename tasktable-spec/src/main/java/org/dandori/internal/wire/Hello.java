package org.dandori.internal.wire;

import java.util.List;
import org.dandori.internal.json.Ability;
import org.jspecify.annotations.Nullable;

/**
 * The first message of every connection.
 *
 * @param invite an invite's secret, which makes {@code token} a lasting credential if it is not one yet
 * @param node with a node's invite, the name that the node takes
 * @param domain the id of the domain that the caller expects, or empty
 * @param abilities the caller's, as the words of {@link Ability}
 * @param term the latest manager that the caller has met
 */
public record Hello(
        int version,
        Role role,
        String token,
        String invite,
        String node,
        String domain,
        String product,
        List<String> abilities,
        @Nullable ManagerTerm term) {
    /** From a program of this build. */
    public Hello(int version, Role role, String token, String invite, String node, String domain, String product) {
        this(version, role, token, invite, node, domain, product, Ability.OF_THIS_BUILD, null);
    }

    public static Hello of(Credential credential, Role role) {
        return new Hello(
                Versions.PROTOCOL,
                role,
                credential.token(),
                credential.invite(),
                credential.node(),
                credential.domain(),
                Versions.PRODUCT,
                Ability.OF_THIS_BUILD,
                credential.term());
    }

    @Override
    public String toString() {
        return "hello as " + role;
    }
}
