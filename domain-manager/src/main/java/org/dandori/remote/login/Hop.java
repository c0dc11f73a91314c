package org.dandori.remote.login;

import java.util.List;

/**
 * One SSH server and how to log in to it. Absent texts are empty.
 *
 * @param keyName what its host key is filed under in known_hosts
 * @param proxyCommand the command that carries the connection, with its tokens filled in
 * @param certificateFiles those named apart from the ones that lie beside their keys
 * @param knownHosts the files that vouch for host keys; the first takes new ones
 * @param methods the ways to authenticate, in order, as the protocol names them
 */
public record Hop(
        String user,
        String host,
        int port,
        String keyName,
        String proxyCommand,
        int connectSeconds,
        List<String> methods,
        List<String> identityFiles,
        List<String> certificateFiles,
        boolean identitiesOnly,
        String agentSocket,
        List<String> knownHosts,
        NewKeys newKeys,
        boolean hashNames) {

    /** What to do on meeting a host for the first time. */
    public enum NewKeys {
        ASK,
        ACCEPT,
        REFUSE
    }

    /** The same server, reached by keys alone and trusted only if it is known. */
    Hop using(String command, List<String> keys, String agent, List<String> known) {
        return new Hop(
                user,
                host,
                port,
                keyName,
                command,
                connectSeconds,
                List.of("publickey"),
                keys,
                keys.isEmpty() ? List.of() : certificateFiles,
                identitiesOnly,
                agent,
                known,
                NewKeys.REFUSE,
                false);
    }

    @Override
    public String toString() {
        return new Destination(user, host, port == 22 ? 0 : port).toString();
    }
}
