package org.dandori.manager.server.succession;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.output.Stored;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.server.access.PlainNames;
import org.dandori.manager.server.backup.Backups;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.transport.Certificate;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Store;

/**
 * How a domain that was moved or restored runs on this machine. Stored, so add fields and rename none.
 *
 * @param listen empty for a private domain
 * @param elsewhere its manager was on another machine, or under another account
 */
public record Placement(String listen, boolean noLocalNode, boolean elsewhere) {
    private static final String USUAL_ADDRESS = "0.0.0.0:7470";

    /**
     * What the admin has asked for.
     *
     * @param listen empty for the same port as before
     * @param mustListen even if the domain was private
     */
    public record Wishes(String listen, boolean mustListen, boolean noLocalNode) {
        public static final Wishes NONE = new Wishes("", false, false);

        Wishes orAt(String address) {
            return new Wishes(listen.isEmpty() ? address : listen, mustListen, noLocalNode);
        }

        public Wishes open() {
            return new Wishes(listen, true, noLocalNode);
        }
    }

    /** Notes the placement outside the store, before any manager can start on that. */
    public interface Keeper {
        void keep(Placement placement) throws IOException;
    }

    /** The manager that a store was copied from. It has no proof. */
    static ManagerTerm originOf(Store store, DomainIdentity identity) {
        String pin = store.setting(Certificate.class).map(Certificate::pin).orElse("");
        Optional<Backups.Taken> taken =
                store.setting(Backups.Taken.class).filter(stamp -> !stamp.host().isEmpty());
        if (taken.isPresent()) {
            Endpoint endpoint = Terms.forOthers(new Endpoint(taken.get().addresses(), pin));
            return new ManagerTerm(
                    identity.epoch(), identity.moves(), taken.get().host(), endpoint, "");
        }
        // The first release did not say, but its own node did.
        Optional<Inventory> local = store.load().nodes().stream()
                .map(Stored.NodeRow::inventory)
                .filter(Inventory::local)
                .findFirst();
        String listen = Listeners.address(store);
        List<String> addresses = listen.isEmpty() ? List.of() : List.of(listen);
        if (listen.startsWith("0.0.0.0:")) {
            int port = Endpoint.hostAndPort(listen).getPort();
            addresses = local.map(Inventory::addresses).orElse(List.of()).stream()
                    .map(host -> Endpoint.address(host, port))
                    .toList();
        }
        return new ManagerTerm(
                identity.epoch(),
                identity.moves(),
                local.map(Inventory::host).orElse(""),
                new Endpoint(addresses, pin),
                "");
    }

    /**
     * Chooses it, and stores the address.
     *
     * @param folder the one that the store lies in
     * @throws InputException if the address cannot be had
     */
    static Placement settle(Home home, Path folder, Store store, Wishes wishes, boolean elsewhere) throws IOException {
        String earlier = Listeners.address(store);
        String listen = addressFor(earlier, elsewhere ? wishes : wishes.orAt(earlier));
        if (!listen.equals(Listeners.address(store))) {
            Listeners.setAddress(store, listen);
        }
        List<Stored.NodeRow> nodes = store.load().nodes();
        String name = PlainNames.tidy(home.host());
        // A machine that is a node already keeps its agent, unless that was once its manager's.
        boolean runsTasks = nodes.stream().anyMatch(node -> node.name().equals(name))
                ? ManagerFolder.hasOwnToken(folder, ManagerFolder.nodeToken(name))
                : nodes.stream().anyMatch(node -> node.inventory().local());
        return new Placement(listen, wishes.noLocalNode() || !runsTasks, elsewhere);
    }

    /** The earlier address if this machine has it, and else its port on every interface. */
    public static String addressFor(String earlier, Wishes wishes) throws IOException {
        String wanted = wishes.listen().isEmpty() ? earlier : wishes.listen();
        if (wanted.isEmpty() && !wishes.mustListen()) {
            return "";
        }
        InetSocketAddress address = Endpoint.hostAndPort(wanted.isEmpty() ? USUAL_ADDRESS : wanted);
        String host = address.getHostString();
        boolean everywhere = host.isEmpty()
                || (wishes.listen().isEmpty()
                        && (!Listeners.isOwn(host) || (wishes.mustListen() && host.matches("127\\..*|localhost"))));
        String chosen = Endpoint.address(everywhere ? "0.0.0.0" : host, address.getPort());
        try (ServerSocket trial = Listeners.bindPlainly(chosen)) {
            return Endpoint.address(Endpoint.hostAndPort(chosen).getHostString(), trial.getLocalPort());
        } catch (IOException e) {
            throw new InputException(
                    "cannot listen on " + chosen + ": " + e.getMessage() + "; choose another address with --listen", e);
        }
    }

    /** The old manager's own node becomes one like any other. */
    static void leaveLocalNodeBehind(Store store) {
        for (Stored.NodeRow row : store.load().nodes()) {
            if (row.inventory().local()) {
                NodeEntry node = new NodeEntry(row);
                node.inventory.set(row.inventory().leftBehind());
                store.commit(List.of(node.toChange()));
            }
        }
    }

    /**
     * Makes the folder the home's domain. The last step puts it in place, so after a crash this can be repeated. Hold
     * the manager's lock.
     *
     * @return where the state that it replaces now lies
     */
    Optional<Path> install(Home home, Path incoming, String domain, Keeper keeper) throws IOException {
        Optional<Path> previous = ManagerFolder.setAside(home);
        Forwarding.delete(home);
        keeper.keep(this);
        home.record(new RecordedDomain(
                home.host(),
                new Credential(
                        Endpoint.unix(home.socket(ManagerFolder.NAME)),
                        domain,
                        ManagerFolder.ownToken(incoming, ManagerFolder.FOUNDER_TOKEN),
                        "",
                        "")));
        Files.move(incoming, home.local().resolve(ManagerFolder.NAME));
        return previous;
    }
}
