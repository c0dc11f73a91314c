package org.dandori.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Spawned;

/**
 * A shared domain whose manager is on the host {@code old}, for tests that take it elsewhere. That process has only the
 * host's network, so the test can still ask it through its socket when the cable is pulled.
 */
final class Department implements AutoCloseable {
    final Network network = new Network();
    final Lab lab;
    final Host old;
    final Account founder;

    /** An admin on a machine of her own. */
    final Account ada;

    Spawned manager;

    Department(Path root, String... options) throws IOException {
        lab = new Lab(root);
        old = network.add("old");
        founder = lab.admin().with("DANDORI_HOST", "old");
        startManager(Stream.concat(Stream.of("--listen", old.address() + ":7470"), Stream.of(options))
                .toArray(String[]::new));
        manager.awaitErr("is running");
        ada = lab.account("ada");
        ada.run(
                        "login",
                        founder.run("user", "add", "ada", "--admin").succeeded().line())
                .succeeded();
        Files.setPosixFilePermissions(lab.work(), PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    void startManager(String... options) throws IOException {
        manager = founder.spawnUnder(
                old.enterNetwork(),
                Stream.concat(Stream.of("domain", "start", "--foreground"), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** Hosts with the same home share one upload. */
    Host host(String name, String home) {
        return network.add(name, "--share", lab.work().toString(), "--home", home);
    }

    String[] withSsh(String... arguments) {
        return Stream.concat(
                        Stream.of(arguments),
                        Stream.of("-F", network.sshConfig().toString()))
                .toArray(String[]::new);
    }

    String[] joining(String name) {
        String invite = ada.run("node", "invite").succeeded().line();
        return new String[] {"agent", "--join", invite, "--name", name, "--dedicated", "--speed", "1", "--cpus", "1"};
    }

    void awaitNodes(String... names) {
        Lab.until(() -> assertThat(nodesUp(ada)).contains(names));
    }

    static List<String> nodesUp(Account asker) {
        List<String> up = new ArrayList<>();
        for (JsonNode node : asker.run("nodes", "--json").succeeded().json()) {
            if (node.get("state").asText().equals("up")) {
                up.add(node.get("name").asText());
            }
        }
        return up;
    }

    /** A task that notes each of its starts in the file NODE.starts, and runs until the file {@code go} exists. */
    String occupy(Account user, String node) {
        String job = user.submitTable("""
                tasks:
                  - id: t
                    run: umask 0; echo before; echo $DANDORI_ATTEMPT >> %1$s.starts; until [ -e go ]; do sleep 0.5; done; echo after
                    requires: {node: %1$s}
                    folder: shared
                """.formatted(node));
        Lab.until(() -> assertThat(starts(node)).isEqualTo(1));
        return job;
    }

    long starts(String node) throws IOException {
        return lab.read(node + ".starts").lines().count();
    }

    static String managersHost(Account asker) {
        return asker.run("domain", "status", "--json")
                .succeeded()
                .json()
                .get("host")
                .asText();
    }

    @Override
    public void close() throws IOException {
        try (network) {
            lab.close();
        }
    }
}
