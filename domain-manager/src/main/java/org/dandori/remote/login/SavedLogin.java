package org.dandori.remote.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;

/**
 * A way to a machine that a person has taken once, for a background process to take again with nobody to ask.
 *
 * @param hostKeys as lines of a known_hosts file
 */
public record SavedLogin(List<Hop> route, List<String> hostKeys) {
    private static final Path SERVER_FOLDER = Path.of("/etc/ssh");
    /** To this machine's own SSH server, whose keys are read from its files. */
    public static SavedLogin toThisMachine(List<Hop> route) throws IOException {
        String name = route.get(route.size() - 1).keyName();
        List<String> keys = new ArrayList<>();
        for (Path file : Files.isDirectory(SERVER_FOLDER) ? Disk.children(SERVER_FOLDER) : List.<Path>of()) {
            if (String.valueOf(file.getFileName()).endsWith("key.pub")) {
                keys.add(name + " " + Files.readString(file).strip());
            }
        }
        if (keys.isEmpty()) {
            throw new SshException("the manager has to log in here as you, and this machine has no SSH server;"
                    + " install one, or name a login host");
        }
        return new SavedLogin(route, keys);
    }

    /** Without its jump hosts. */
    public SavedLogin direct() {
        return new SavedLogin(route.subList(route.size() - 1, route.size()), hostKeys);
    }

    /** Without ssh-agent, which ends with the login that started it. */
    public SavedLogin withoutAgent() {
        return new SavedLogin(
                route.stream()
                        .map(hop -> hop.using(hop.proxyCommand(), hop.identityFiles(), "", hop.knownHosts()))
                        .toList(),
                hostKeys);
    }

    /** Without the programs, files and agent that it names, which are only its own account's to use. */
    public SavedLogin bare() {
        return new SavedLogin(
                route.stream()
                        .map(hop -> hop.using("", List.of(), "", List.of()))
                        .toList(),
                hostKeys);
    }

    /**
     * Connects.
     *
     * @param knownHosts a file to keep the host keys in
     * @param keys offered before the passage's own
     */
    public SshConnection open(Path knownHosts, List<String> keys) throws IOException {
        PrivateFiles.write(knownHosts, (String.join("\n", hostKeys) + "\n").getBytes(UTF_8));
        return new Logins(LoginPrompts.NOBODY)
                .open(route.stream()
                        .map(hop -> hop.using(
                                hop.proxyCommand(),
                                Stream.concat(keys.stream(), hop.identityFiles().stream())
                                        .toList(),
                                hop.agentSocket(),
                                Stream.concat(Stream.of(knownHosts.toString()), hop.knownHosts().stream())
                                        .toList()))
                        .toList());
    }
}
