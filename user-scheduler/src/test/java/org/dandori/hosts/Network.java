package org.dandori.hosts;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Workstations in namespaces on a subnet of their own, which this machine can reach. Any number of networks can exist
 * at once. Closing one, or the death of this JVM, ends every process on its hosts. See .ci/hosts.sh.
 */
public final class Network implements AutoCloseable {
    private final Path folder;
    private final Tools.Held bridge;
    private final List<Host> hosts = new ArrayList<>();
    private final List<Tools.Held> lines = new ArrayList<>();

    /** Skips the test where it lacks root or OpenSSH. */
    public Network() {
        Tools.requireRootAnd("sshd", "ssh", "ip", "tc", "unshare", "nsenter");
        try {
            folder = Files.createTempDirectory("dandori-hosts");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bridge = Tools.Held.start("hosts.sh", List.of("network", folder.toString()));
    }

    /**
     * Boots a host that shares no folder with this machine or another host, unless the options say so: {@code --share
     * FOLDER} (same path on both sides), {@code --home NAME} (hosts given one name share /home), {@code --no-java},
     * {@code --cron}, {@code --sshd 'OPTION VALUE'}.
     */
    public Host add(String name, String... options) {
        List<String> arguments =
                new ArrayList<>(List.of("host", folder.toString(), name, Integer.toString(hosts.size() + 2)));
        arguments.addAll(List.of(options));
        Host host = new Host(name, arguments);
        hosts.add(host);
        return host;
    }

    /** Puts hosts on a switch of their own, behind one slow line. Once for each network. */
    public void putFar(int megabitsPerSecond, Host... far) {
        List<String> arguments = new ArrayList<>(List.of("far", folder.toString(), "" + megabitsPerSecond));
        Stream.of(far).forEach(host -> arguments.add(host.address().split("\\.", -1)[3]));
        lines.add(Tools.Held.start("hosts.sh", arguments));
    }

    /** What has gone down that line to the far hosts so far. */
    public long bytesSentFar() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/sys/class/net/dandori" + lines.get(0).ready() + "-a/statistics/tx_bytes"))
                        .strip());
    }

    /** This machine's address, as the hosts reach it. */
    public String address() {
        return bridge.ready() + ".1";
    }

    /** For {@code ssh -F} and {@code node add -F}: logs in to each host by name as alice, its key already known. */
    public Path sshConfig() {
        return folder.resolve("ssh_config");
    }

    /** Holds {@code key}, {@code known_hosts} and {@code ssh_config.d}. */
    public Path folder() {
        return folder;
    }

    @Override
    public void close() {
        hosts.forEach(Host::switchOff);
        lines.forEach(Tools.Held::end);
        bridge.end();
        Tools.run("rm", "-rf", "--one-file-system", folder.toString());
    }
}
