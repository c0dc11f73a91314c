package org.dandori.hosts;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.dandori.cli.Account;
import org.dandori.cli.Lab;
import org.dandori.cli.Result;
import org.dandori.cli.Spawned;
import org.dandori.internal.folder.Digests;

/** A domain whose nodes are hosts in namespaces. None sees the job's folder unless it is told to. */
final class Islands implements AutoCloseable {
    /** Each agent's home, on its host's own disk. */
    static final String HOME = "/var/tmp/agent";

    final Network network = new Network();
    final Lab lab;
    final Account user;

    Islands(Path root) throws IOException {
        lab = new Lab(root);
        user = lab.admin();
        user.with("JAVA_TOOL_OPTIONS", "-Xmx64m")
                .spawn(
                        "domain",
                        "start",
                        "--foreground",
                        "--no-local-node",
                        "--listen",
                        network.address() + ":0",
                        "--lease",
                        "10s")
                .awaitErr("is running");
    }

    /** The build is shared, as it may lie in a folder that hosts have their own of. */
    Host host(String name, String... options) {
        List<String> all = new ArrayList<>(List.of(options));
        Stream.of(System.getProperty("java.class.path").split(":", -1))
                .map(Path::of)
                .filter(Files::exists)
                .map(entry -> Files.isDirectory(entry) ? entry : entry.getParent())
                .distinct()
                .forEach(folder -> all.addAll(List.of("--share", folder.toString())));
        return network.add(name, all.toArray(String[]::new));
    }

    /** Starts an agent with one CPU and a small heap. */
    Spawned join(Host host, Map<String, String> variables, String... options) throws IOException {
        Account account =
                lab.account("node-" + host.name()).with("DANDORI_HOME", HOME).with("JAVA_TOOL_OPTIONS", "-Xmx48m");
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            account = account.with(variable.getKey(), variable.getValue());
        }
        List<String> words = new ArrayList<>(List.of(
                "agent", "--join", user.run("node", "invite").succeeded().line()));
        words.addAll(List.of("--name", host.name(), "--dedicated", "--cpus", "1", "--speed", "1"));
        words.addAll(List.of(options));
        return account.spawnUnder(host.enter(), words.toArray(String[]::new));
    }

    Result run(String table, String... options) {
        return user.pipe(
                table, Stream.concat(Stream.of("run", "-"), Stream.of(options)).toArray(String[]::new));
    }

    Path writeScript(String name, String script) throws IOException {
        return Files.setPosixFilePermissions(
                lab.write(name, "#!/bin/sh\n" + script + "\n"), PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** Writes bytes that no other file has, and returns their checksum. */
    String writeRandom(String name, int megabytes) throws IOException {
        byte[] bytes = new byte[megabytes << 20];
        new Random(name.hashCode()).nextBytes(bytes);
        Files.write(lab.work().resolve(name), bytes);
        return Digests.of(bytes);
    }

    static boolean caches(Host host, String digest) {
        return !host.run("find " + HOME + " -name " + digest + " 2>/dev/null; true")
                .isEmpty();
    }

    @Override
    public void close() throws IOException {
        try (network) {
            lab.close();
        }
    }
}
