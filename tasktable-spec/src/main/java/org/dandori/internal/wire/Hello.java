package org.dandori.internal.wire;

/**
 * The first message of every connection.
 *
 * @param invite an invite's secret, which makes {@code token} a lasting credential if it is not one yet
 * @param node with a node's invite, the name that the node takes
 * @param domain the id of the domain that the caller expects, or empty
 */
public record Hello(int version, Role role, String token, String invite, String node, String domain, String product) {
    @Override
    public String toString() {
        return "hello as " + role;
    }
}
