package org.dandori.manager.server.succession;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Dialer;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Welcome;
import org.dandori.manager.core.Domain;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.members.Succession;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.StoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the core news of the domain's other managers. That comes three ways: with whoever connects, from calling the
 * addresses of earlier ones, and from a mark in the folder of backups.
 */
public final class OtherManagers implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(OtherManagers.class);
    private static final Duration PAUSE = Duration.ofMillis((long) (1000 * Succession.CALL_SECONDS));
    private static final long FIRST_LOOK_SECONDS = 5;

    private final ManagerContext manager;
    private final Store store;
    private final Listeners listeners;
    private final Terms terms;
    private final Path folder;
    private final Supplier<String> backupFolder;
    private final Runnable stop;
    private final Set<String> called = new HashSet<>();
    private final Set<ManagerTerm> met = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Threads.pool("other-managers");
    private volatile @Nullable ManagerTerm own;
    private volatile Optional<ManagerTerm> successor = Optional.empty();

    /** @param stop ends this manager, once it has a successor */
    public OtherManagers(
            ManagerContext manager,
            Store store,
            DomainIdentity identity,
            Listeners listeners,
            Supplier<String> backupFolder,
            Runnable stop) {
        this.manager = manager;
        this.store = store;
        this.listeners = listeners;
        this.backupFolder = backupFolder;
        this.stop = stop;
        terms = new Terms(store, identity);
        folder = manager.home().local(ManagerFolder.NAME);
    }

    @Override
    public void install(ManagerContext unused, Routes routes) {
        routes.add(SuccessionRequest.ResumeDomain.class, Access.ADMINS, (call, request) -> {
            boolean held = !manager.query(Domain::whyHeld).isEmpty();
            if (held) {
                store.audit().commitPending();
                manager.tell(new Event.OnlyManager());
            }
            return Done.of(held ? 1 : 0);
        });
    }

    /** Call it once the manager listens, and before its own node joins. */
    public void start() throws IOException {
        noteSuccessor();
        callEarlierManagers();
        CountDownLatch looked = new CountDownLatch(1);
        repeat(() -> {
            try {
                compareMarks();
            } finally {
                looked.countDown();
            }
            return false;
        });
        try {
            if (!folders().isEmpty() && !looked.await(FIRST_LOOK_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("The folder of backups does not answer");
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted("the manager is stopping");
        }
    }

    /** The manager's addresses or its key may have changed. */
    public void forgetOwnTerm() {
        own = null;
    }

    /** What a welcome says. A domain that has had only this manager has nothing to tell, and spends nothing on it. */
    public @Nullable ManagerTerm announced() throws IOException {
        return terms.isFirst() ? null : own();
    }

    ManagerTerm own() throws IOException {
        ManagerTerm term = own;
        if (term == null) {
            term = terms.own(manager.home().host(), Terms.forOthers(listeners.forInvites()));
            own = term;
        }
        return term;
    }

    Terms terms() {
        return terms;
    }

    /** Empty unless this manager has given way for good. */
    public Optional<Forwarding> forwarding() {
        return successor.map(next -> new Forwarding(
                listeners.address(),
                next,
                store.setting(MoveRoutes.Ticket.class)
                        .map(MoveRoutes.Ticket::secret)
                        .orElse(""),
                null));
    }

    /** @throws RefusedException if this manager has been replaced */
    public void greet(Hello hello) throws IOException {
        ManagerTerm shown = hello.term();
        if (shown != null) {
            learnOf(shown);
        }
        Optional<ManagerTerm> next = successor;
        if (next.isPresent()) {
            throw new RefusedException(
                    Refusal.Code.UNAVAILABLE,
                    "the domain's manager is now on " + next.get().place());
        }
    }

    void learnOf(ManagerTerm other) throws IOException {
        DomainIdentity identity = terms.identity();
        if ((other.epoch() == identity.epoch() && other.moves() == identity.moves())
                || met.contains(other)
                || !terms.isGenuine(other)) {
            return;
        }
        if (other.follows(own())) {
            store.audit().with(AuditLog.entry(Audit.MANAGER, "give way", "", Map.of("to", other.place())), () -> {});
            manager.tell(new Event.OtherManager(own(), other));
            noteSuccessor();
        } else if (other.epoch() < identity.epoch()
                && other.follows(EarlierManagers.of(store).origin())) {
            // The backup is older than this one, which may well be running.
            manager.tell(new Event.OtherManager(own(), other));
            change(earlier -> earlier.with(other.endpoint().addresses()));
            callEarlierManagers();
        }
        met.add(other);
    }

    void noteSuccessor() {
        successor = manager.query(Domain::successor);
        if (successor.isPresent()) {
            stop.run();
        }
    }

    private synchronized void change(UnaryOperator<EarlierManagers> change) {
        store.set(change.apply(EarlierManagers.of(store)));
    }

    private synchronized void callEarlierManagers() {
        for (String address : EarlierManagers.of(store).addresses()) {
            if (called.add(address)) {
                repeat(() -> call(address));
            }
        }
    }

    /** Shows this manager's term to whoever has its key there. Returns true once that address leads here. */
    private boolean call(String address) throws IOException {
        ManagerTerm term = own();
        // This manager's key may have been replaced since.
        ManagerTerm origin =
                Objects.requireNonNullElse(EarlierManagers.of(store).origin(), term);
        Credential credential = new Credential(
                origin.endpoint().withAddresses(List.of(address)),
                terms.identity().domain(),
                founderToken(),
                "",
                "",
                term);
        try (Link link = new Link(Dialer.dial(credential.endpoint()))) {
            link.readTimeout(PAUSE.multipliedBy(5));
            link.send(Hello.of(credential, Role.CLIENT));
            link.flush();
            Welcome welcome = link.receive(Welcome.class);
            ManagerTerm its = welcome.term();
            if (term.replaces(welcome)) {
                // It is of the first release, or has another key by now. All that it understands is to stop.
                rivalRuns(term, address);
                link.send(new ManagerRequest.StopManager());
                link.flush();
                link.peek();
                return false;
            } else if (its != null && its.follows(term)) {
                learnOf(its);
                return false;
            }
        } catch (RefusedException givingWay) {
            rivalRuns(term, address);
            return false;
        }
        change(earlier -> earlier.without(address));
        return true;
    }

    /** Makes nothing, or a home that has been deleted would come back, and its process never end. */
    private String founderToken() throws IOException {
        return ManagerFolder.hasOwnToken(folder, ManagerFolder.FOUNDER_TOKEN)
                ? ManagerFolder.ownToken(folder, ManagerFolder.FOUNDER_TOKEN)
                : "";
    }

    private void rivalRuns(ManagerTerm term, String address) {
        LOG.info("An earlier manager of this domain was running at {}", address);
        manager.tell(new Event.OtherManager(term, new ManagerTerm(0, 0, "", term.endpoint(), "")));
    }

    private List<Path> folders() {
        return Stream.of(
                        backupFolder.get(),
                        terms.isFirst() ? "" : EarlierManagers.of(store).folder())
                .filter(folder -> !folder.isEmpty())
                .distinct()
                .map(Path::of)
                .toList();
    }

    private void compareMarks() {
        for (Path folder : folders()) {
            try {
                Path file = EarlierManagers.markIn(folder, terms.identity().domain());
                Optional<ManagerTerm> mark = PrivateFiles.read(file, ManagerTerm.class);
                if (mark.isPresent()) {
                    learnOf(mark.get());
                }
                boolean outdated = mark.isEmpty()
                        || (!mark.get().follows(own()) && !mark.get().equals(own()));
                if (outdated && !terms.isFirst() && Files.isDirectory(folder)) {
                    PrivateFiles.write(file, own());
                    // The other manager may run under another account, and every node knows as much.
                    Disk.setMode(file, 0644);
                }
            } catch (IOException e) {
                LOG.debug("The mark in {} is out of reach", folder, e);
            }
        }
    }

    private interface Attempt {
        boolean isLast() throws IOException;
    }

    private void repeat(Attempt attempt) {
        threads.execute(() -> {
            try {
                while (!threads.isShutdown() && !succeeds(attempt)) {
                    Thread.sleep(PAUSE.toMillis());
                }
            } catch (InterruptedException stopping) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private static boolean succeeds(Attempt attempt) {
        try {
            return attempt.isLast();
        } catch (IOException | RefusedException | StoreException e) {
            LOG.debug("Nothing was learned of another manager: {}", e.getMessage());
            return false;
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
