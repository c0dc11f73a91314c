package org.dandori.remote.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.store.ServerChange;
import org.dandori.remote.login.FreshKey;
import org.dandori.remote.login.SavedLogin;
import org.dandori.remote.login.SshConnection;
import org.dandori.remote.login.SshException;
import org.dandori.remote.ssh.MachineRequest.Machine;
import org.jspecify.annotations.Nullable;

/** The manager's record of machines added over SSH, and the tunnels that it keeps to some of them. */
final class MachineRegister implements AutoCloseable {
    private static final String SERVICE = "machines";

    record Entry(Machine machine, @Nullable SavedLogin passage) {}

    private final Path folder;
    private final ManagerContext manager;
    private final Map<String, Entry> entries = new TreeMap<>();
    private final Map<String, Tunnel> tunnels = new TreeMap<>();

    MachineRegister(ManagerContext manager) {
        this.manager = manager;
        folder = manager.folder(SERVICE);
    }

    /** Takes up the tunnels of the manager's last life. */
    synchronized void start() throws IOException {
        manager.records(SERVICE, Entry.class).forEach(entry -> keep(entry, null));
    }

    synchronized List<Machine> machines() {
        return entries.values().stream().map(Entry::machine).toList();
    }

    synchronized void set(Machine machine) throws IOException {
        Entry before = entries.get(machine.node());
        boolean sameTunnel = before != null && before.machine().tunnelPort() == machine.tunnelPort();
        Entry entry = before != null && sameTunnel
                ? new Entry(machine, before.passage())
                : new Entry(machine.withTunnel(0), null);
        manager.commit(new ServerChange.PutRecord(SERVICE, nameOf(machine.node()), entry));
        entries.put(machine.node(), entry);
        if (!sameTunnel) {
            closeTunnel(machine.node());
        }
    }

    MachineRequest.Opened open(Machine machine, SavedLogin passage) throws IOException {
        SshConnection first;
        try {
            first = connect(machine, passage);
        } catch (SshException e) {
            return new MachineRequest.Opened(
                    String.valueOf(e.getMessage()),
                    e.kind() == SshException.Kind.LOGIN_REFUSED,
                    e.kind() == SshException.Kind.FORWARDING_REFUSED);
        }
        Entry entry = new Entry(machine, passage);
        synchronized (this) {
            keep(entry, first);
            manager.commit(new ServerChange.PutRecord(SERVICE, nameOf(machine.node()), entry));
        }
        return new MachineRequest.Opened("", false, false);
    }

    private void keep(Entry entry, @Nullable SshConnection first) {
        String node = entry.machine().node();
        entries.put(node, entry);
        closeTunnel(node);
        SavedLogin passage = entry.passage();
        if (passage != null) {
            Consumer<String> trouble = problem -> manager.notice(
                    "tunnel " + node, problem.isEmpty() ? "" : "the tunnel to " + node + " is down: " + problem);
            Tunnel tunnel = new Tunnel(node, () -> connect(entry.machine(), passage), trouble, first);
            tunnels.put(node, tunnel);
            tunnel.start();
        }
    }

    private SshConnection connect(Machine machine, SavedLogin passage) throws IOException {
        InetSocketAddress target = manager.tunnelTarget();
        SshConnection connection = passage.open(
                file(machine.node(), ".hosts"),
                List.of(file(machine.node(), ".key").toString()));
        try {
            connection.listen(machine.tunnelPort(), target.getHostString(), target.getPort());
            return connection;
        } catch (SshException e) {
            connection.close();
            throw e;
        }
    }

    synchronized String publicKey(String node) throws IOException {
        Path file = file(node, ".key");
        if (!Files.exists(file)) {
            PrivateFiles.write(file, FreshKey.make().getBytes(UTF_8));
        }
        return FreshKey.publicHalf(Files.readString(file));
    }

    synchronized void forget(String node) throws IOException {
        closeTunnel(node);
        entries.remove(node);
        manager.commit(new ServerChange.DeleteRecord(SERVICE, nameOf(node)));
        for (String ending : List.of(".key", ".hosts")) {
            Files.deleteIfExists(file(node, ending));
        }
    }

    private void closeTunnel(String node) {
        Tunnel tunnel = tunnels.remove(node);
        if (tunnel != null) {
            tunnel.close();
        }
    }

    // Not by the name itself, which a request supplies.
    private static String nameOf(String node) {
        return UUID.nameUUIDFromBytes(node.getBytes(UTF_8)).toString();
    }

    private Path file(String node, String ending) {
        return folder.resolve(nameOf(node) + ending);
    }

    @Override
    public synchronized void close() {
        tunnels.values().forEach(Tunnel::close);
        tunnels.clear();
    }
}
