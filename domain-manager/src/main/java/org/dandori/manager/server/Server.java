package org.dandori.manager.server;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.RecordedDomain;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.core.Domain;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.server.access.Authenticator;
import org.dandori.manager.server.access.FounderCredential;
import org.dandori.manager.server.backup.BackupSchedule;
import org.dandori.manager.server.backup.Backups;
import org.dandori.manager.server.disk.ManagerDisk;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.server.http.HttpApi;
import org.dandori.manager.server.http.HttpForwarder;
import org.dandori.manager.server.loop.BackgroundThread;
import org.dandori.manager.server.loop.CoreLoop;
import org.dandori.manager.server.routes.BrowserLogins;
import org.dandori.manager.server.routes.ChartService;
import org.dandori.manager.server.routes.CoreRoutes;
import org.dandori.manager.server.routes.CredentialRoutes;
import org.dandori.manager.server.routes.LogService;
import org.dandori.manager.server.routes.ManagerRoutes;
import org.dandori.manager.server.routes.RotationRoutes;
import org.dandori.manager.server.routes.SubmissionRoutes;
import org.dandori.manager.server.routes.TokenRoutes;
import org.dandori.manager.server.routes.UsageRoutes;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.DiskQuotas;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Permit;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.dandori.manager.server.succession.MoveRoutes;
import org.dandori.manager.server.succession.OtherManagers;
import org.dandori.manager.server.transport.ClientRequests;
import org.dandori.manager.server.transport.Connections;
import org.dandori.manager.server.transport.Listeners;
import org.dandori.manager.server.transport.Peer;
import org.dandori.manager.server.transport.Sessions;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Keys;
import org.dandori.manager.store.ServerChange;
import org.dandori.manager.store.Store;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of a manager, wired together. */
final class Server implements ManagerContext, Connections.Handler, ManagerRoutes.Control {
    private static final long STOP_MILLIS = 100;
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    final DomainIdentity identity;
    private final Store store;
    private final Path folder;
    private final ManagerDisk disk;
    private final DiskQuotas diskQuotas;
    private final CoreLoop core;
    final Authenticator authenticator;
    private final Connections connections;
    private final Listeners listeners;
    private final Backups backups;
    private final BackupSchedule schedule;
    final OtherManagers others;
    private final FounderCredential founderCredential;
    final Routes routes;
    private final BrowserLogins browsers;
    /** Gives the fault, or empty text. */
    final CompletableFuture<String> stopWanted = new CompletableFuture<>();

    private final ManagerOptions options;
    private final Sessions sessions;
    private final HttpForwarder http;
    private final BackgroundThread background = new BackgroundThread();
    private final List<Service> services = new CopyOnWriteArrayList<>();
    private final Map<String, String> notices = new ConcurrentSkipListMap<>();

    Server(ManagerOptions options, Store store, DomainIdentity identity, String founderToken) {
        this.options = options;
        this.store = store;
        this.identity = identity;
        folder = options.home().local(ManagerFolder.NAME);
        founderCredential = new FounderCredential(folder, store, identity.founder(), founderToken);
        disk = new ManagerDisk(folder);
        diskQuotas = new DiskQuotas(this, services, folder);
        routes = new Routes(store.audit());
        browsers = new BrowserLogins(options.home());
        core = new CoreLoop(store, disk, identity.founder(), this::observe);
        authenticator = new Authenticator(store, identity, core);
        sessions = new Sessions(core);
        http = new HttpForwarder(
                options.home(), socket -> new HttpApi(this, routes, authenticator, browsers.book, core, socket));
        connections = new Connections(authenticator, this);
        listeners = new Listeners(
                options.home().socket(ManagerFolder.NAME),
                store,
                identity.domain(),
                options.home().host(),
                connections::accept);
        backups = new Backups(this, store, disk, listeners, this::isDispensable);
        schedule = new BackupSchedule(this, store, identity.domain(), backups);
        others = new OtherManagers(this, store, identity, listeners, schedule::folder, () -> stopWanted.complete(""));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It only passes the news on.
    void start() throws IOException {
        core.start();
        core.ended().thenAccept(stopWanted::complete);
        BackgroundThread.attempt(store::discardDrafts);
        authenticator.enrol(founderCredential.token(), Keys.Kind.USER, identity.founder());
        founderCredential.voidEarlier();
        if (options.lease() != 0) {
            ask(founder(), new DomainRequest.SetDomain(options.lease(), null));
        }
        new CoreRoutes(this, store.keys(), this::withNotices).install(routes);
        new SubmissionRoutes(this, store).install(routes);
        new ManagerRoutes(this, identity, store, disk, backups, listeners, connections).install(routes);
        new MoveRoutes(this, store, backups, connections, others).install(routes);
        new CredentialRoutes(
                        authenticator, store.keys(), browsers.book, listeners, connections, founderCredential::token)
                .install(routes);
        new UsageRoutes(this, store.usage()).install(routes);
        new TokenRoutes(this, store, connections, founderCredential::token).install(routes);
        new RotationRoutes(this, store, listeners, connections, founderCredential, this::secretsChanged)
                .install(routes);
        List<Service> all = new ArrayList<>(options.services());
        all.add(new LogService(this));
        all.add(new ChartService());
        all.add(browsers);
        all.add(schedule);
        all.add(others);
        for (Service service : all) {
            service.install(this, routes);
            services.add(service);
        }
        tell(new Event.PinsWanted());
        if (options.listen().isEmpty()) {
            resumeListening();
        } else if (options.listen().equals(listeners.address())) {
            listeners.listen(options.listen());
        } else {
            call(founder(), new ManagerRequest.Listen(options.listen()));
        }
        record();
        others.start();
        listeners.openUnix();
        background.every(
                2, 5, List.of(this::watchDisk, schedule::report, others::forgetOwnTerm, this::resumeListening));
        List<BackgroundThread.Step> hourly = new ArrayList<>(List.of(authenticator::tidy, this::record));
        services.forEach(service -> hourly.add(service::tidy));
        background.every(5, 3600, hourly);
    }

    /** A port that is taken at a restart must not keep the manager's own account out. */
    private void resumeListening() throws IOException {
        try {
            listeners.resume();
            if (notices.remove("listen") != null) {
                record();
            }
        } catch (RefusedException e) {
            notice("listen", e.getMessage() + "; trying again");
        }
    }

    private void watchDisk() throws IOException {
        notice(
                "disk",
                disk.shortage(0).isEmpty() ? "" : "the manager's disk is full (" + folder + "); new work is refused");
        disk.refillReserve();
    }

    @Override
    public void listen(String address) throws IOException {
        listeners.listen(address);
        notice("listen", "");
        record();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It is the future that the manager's owner waits on.
    public Done stopSoon() {
        stopWanted.completeOnTimeout("", STOP_MILLIS, TimeUnit.MILLISECONDS);
        return new Done();
    }

    boolean isDispensable(Path file) {
        return services.stream().anyMatch(service -> service.isDispensable(file));
    }

    RecordedDomain recorded() throws IOException {
        return new RecordedDomain(
                home().host(),
                new Credential(listeners.forOwner(), identity.domain(), founderCredential.token(), "", ""));
    }

    private void secretsChanged() throws IOException {
        others.forgetOwnTerm();
        record();
    }

    @Override
    public String laterPin() {
        return listeners.laterPin();
    }

    /** Keeps the home's record true to where the manager listens. */
    private synchronized void record() throws IOException {
        Optional<RecordedDomain> before = home().domain();
        RecordedDomain now = recorded();
        if (before.isEmpty() || (before.get().runsAt(home()) && !before.get().equals(now))) {
            home().record(now);
        }
    }

    private void observe(Effect effect) {
        if (effect instanceof Effect.Notice notice) {
            LOG.info("{}", notice.text());
            return;
        }
        if (effect instanceof Effect.Pinned pinned) {
            services.forEach(service -> service.pinned(pinned));
            if (pinned.removed().isEmpty()) {
                return;
            }
        } else if (effect instanceof Effect.NodeRemoved removed) {
            connections.cut(admitted -> admitted.welcome().node().equals(removed.node()));
        } else if (effect instanceof Effect.UserDisabled disabled) {
            connections.cut(admitted -> admitted.caller().equals(new Caller.OfUser(disabled.user())));
        } else if (effect instanceof Effect.UserRemoved removed) {
            BackgroundThread.attempt(() -> browsers.book.revoke(removed.user()));
            connections.cut(admitted -> admitted.caller().equals(new Caller.OfUser(removed.user())));
        }
        background.soon(() -> services.forEach(service -> BackgroundThread.attempt(() -> service.on(effect))));
    }

    private DomainRequest.Overview withNotices(DomainRequest.Overview overview) {
        List<String> all = new ArrayList<>(notices.values());
        all.addAll(overview.notices());
        return new DomainRequest.Overview(
                overview.nodesUp(),
                overview.nodes(),
                overview.cpus(),
                overview.usedCpus(),
                overview.users(),
                overview.activeJobs(),
                overview.runningTasks(),
                overview.waitingTasks(),
                overview.suspendedTasks(),
                overview.starts(),
                overview.lease(),
                overview.history(),
                all,
                overview.now(),
                overview.resources(),
                overview.maxTime());
    }

    @Override
    public @Nullable ManagerTerm greet(Hello hello) throws IOException {
        others.greet(hello);
        return others.announced();
    }

    @Override
    public CompletableFuture<?> serve(Peer peer) throws IOException {
        Caller caller = peer.admitted().caller();
        switch (peer.role()) {
            case CLIENT ->
                new ClientRequests(
                                peer,
                                routes,
                                new Call(
                                        this,
                                        caller,
                                        peer.unix() && caller.equals(founder()),
                                        peer.admitted().permit()))
                        .serve();
            case AGENT -> {
                return sessions.serveAgent(peer);
            }
            case SCHEDULER -> sessions.serveScheduler(peer);
        }
        return CompletableFuture.completedFuture(true);
    }

    @Override
    public void serveHttp(Link link) throws IOException {
        http.carry(link);
    }

    @Override
    public Home home() {
        return options.home();
    }

    @Override
    public Path folder(String name) {
        return store.folderOf(name);
    }

    @Override
    public <T extends Record> List<T> records(String service, Class<T> type) throws IOException {
        return store.records(service, type);
    }

    @Override
    public AuditLog audit() {
        return store.audit();
    }

    @Override
    public void commit(ServerChange change) {
        if (change instanceof ServerChange.PutRecord || change instanceof ServerChange.DeleteRecord) {
            // A file cannot be part of a transaction, and must not change before its entry is safe.
            store.audit().commitPending();
        }
        store.commit(List.of(change));
    }

    @Override
    public Caller.OfUser founder() {
        return new Caller.OfUser(identity.founder());
    }

    @Override
    @SuppressWarnings("unchecked") // Each route answers with the type that its request declares.
    public <R> R call(Caller caller, Request<R> request) throws IOException {
        Call call = new Call(this, caller, caller.equals(founder()), Permit.unlimited("", Audit.MANAGER));
        try {
            return (R)
                    routes.serve(call, request, InputStream.nullInputStream()).reply();
        } finally {
            call.end();
        }
    }

    @Override
    @SuppressWarnings("unchecked") // As does the core.
    public <R> R ask(Caller caller, Request<R> request) {
        return (R) core.ask(ticket -> new Event.Asked(ticket, caller, request));
    }

    @Override
    public Object ask(LongFunction<Event> event) {
        return core.ask(event);
    }

    @Override
    public void tell(Event event) {
        core.tell(event);
    }

    @Override
    public <T> T query(Function<Domain, T> question) {
        return core.query(question);
    }

    @Override
    public boolean tellAgent(String node, ToAgent message) {
        return sessions.tellAgent(node, message);
    }

    @Override
    public <M extends FromAgent> void onAgent(Class<M> type, BiConsumer<String, M> receiver) {
        sessions.divert(type, receiver);
    }

    @Override
    public void requireRoom(long bytes) {
        disk.requireRoom(bytes);
    }

    @Override
    public DiskQuotas diskQuotas() {
        return diskQuotas;
    }

    @Override
    public long roomLacking(long bytes) {
        return Math.max(0, bytes + ManagerDisk.HEADROOM_BYTES - disk.freeBytes());
    }

    @Override
    public InetSocketAddress tunnelTarget() throws IOException {
        return listeners.tunnelTarget();
    }

    @Override
    public void notice(String key, String text) {
        if (text.isEmpty()) {
            notices.remove(key);
        } else if (!text.equals(notices.put(key, text))) {
            LOG.warn("{}", text);
        }
    }

    void close() {
        BackgroundThread.attempt(listeners::close);

        background.close();
        services.forEach(service -> BackgroundThread.attempt(service::close));
        BackgroundThread.attempt(connections::close);
        core.stop();
        BackgroundThread.attempt(store.tokens()::saveUses);
        http.close();
        BackgroundThread.attempt(sessions::close);
    }
}
