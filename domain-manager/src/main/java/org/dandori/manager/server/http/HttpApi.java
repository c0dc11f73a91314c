package org.dandori.manager.server.http;

import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.dashboard.LoginBook;
import org.dandori.dashboard.Pages;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Replies;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.Logs;
import org.dandori.internal.protocol.job.Submission;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.wire.Link;
import org.dandori.internal.wire.Versions;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.access.Authenticator;
import org.dandori.manager.server.loop.CoreLoop;
import org.dandori.manager.server.routes.BrowserLogins;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Permit;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.transport.Peer;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.unixdomain.server.UnixDomainServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The route table over HTTP: {@code POST /api/v1/NAME}, with a bearer token and the request's fields as the body. */
public final class HttpApi {
    private static final Logger LOG = LoggerFactory.getLogger(HttpApi.class);
    private static final String ROOT = "/api/v1";
    private static final String BEARER = "Bearer ";
    private static final String DASHBOARD = "dashboard";
    private static final String FROM_DASHBOARD = "fromDashboard";
    private static final int MOST_PER_CALLER = 32;
    private static final int LARGEST_BODY_BYTES = Peer.LARGEST_MESSAGE_BYTES / 16;

    private final ManagerContext manager;
    private final Routes table;
    private final Authenticator authenticator;
    private final LoginBook logins;
    private final CoreLoop core;
    private final Javalin javalin;
    private final Map<Caller, Integer> inProgress = new ConcurrentHashMap<>();

    record Index(String product, String user, boolean admin, List<Entry> requests, boolean readOnly) {}

    record Entry(String name, String who) {}

    public HttpApi(
            ManagerContext manager,
            Routes table,
            Authenticator authenticator,
            LoginBook logins,
            CoreLoop core,
            Path socket)
            throws IOException {
        this.manager = manager;
        this.table = table;
        this.authenticator = authenticator;
        this.logins = logins;
        this.core = core;
        Files.deleteIfExists(socket);
        QueuedThreadPool threads = new QueuedThreadPool(256, 2);
        threads.setDaemon(true);
        threads.setName("web");
        javalin = Javalin.start(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.http.prefer405over404 = true;
            config.jetty.threadPool = threads;
            config.jetty.addConnector((jetty, http) -> {
                UnixDomainServerConnector connector =
                        new UnixDomainServerConnector(jetty, 1, 1, new HttpConnectionFactory(http));
                connector.setUnixDomainPath(socket);
                return connector;
            });
            addRoutes(config.routes);
        });
    }

    private void addRoutes(RoutesConfig routes) {
        routes.before(http -> http.header("Cache-Control", "no-store").header("X-Content-Type-Options", "nosniff"));
        routes.get("/", http -> page(http, "index.html"));
        routes.get("/web/<name>", http -> page(http, http.pathParam("name")));
        routes.post("/logout", http -> logins.logOut(token(http)));
        routes.get(ROOT, http -> authenticated(http, call -> index(http, call)));
        routes.post(ROOT + "/{name}", http -> authenticated(http, call -> serve(http, call)));
        routes.get(
                "/metrics",
                http -> authenticated(
                        http,
                        call -> http.contentType(Metrics.CONTENT_TYPE)
                                .result(Metrics.scrape(manager, core, call.caller()))));
        routes.exception(Exception.class, HttpApi::refuse);
    }

    private static void page(Context http, String name) throws IOException {
        Pages.Page page =
                Pages.find(name).orElseThrow(() -> new RefusedException(Code.NOT_FOUND, "there is no such page"));
        http.header("Content-Security-Policy", Pages.POLICY).header("Referrer-Policy", "no-referrer");
        http.contentType(page.type()).result(page.text().getBytes(StandardCharsets.UTF_8));
    }

    private interface Work {
        void as(Call call) throws IOException;
    }

    private void authenticated(Context http, Work work) throws IOException {
        Call call = identify(http);
        Caller caller = call.caller();
        try {
            if (inProgress.merge(caller, 1, Integer::sum) > MOST_PER_CALLER) {
                throw new RefusedException(
                        Code.UNAVAILABLE,
                        "you have " + MOST_PER_CALLER + " HTTP requests in progress, which is the limit");
            }
            work.as(call);
        } finally {
            inProgress.computeIfPresent(caller, (key, count) -> count == 1 ? null : count - 1);
            call.end();
        }
    }

    private Call identify(Context http) {
        String token = token(http);
        LoginBook.Holder browser = logins.find(token).orElse(null);
        http.attribute(FROM_DASHBOARD, browser != null);
        if (browser == null) {
            Authenticator.Admitted admitted = authenticator.identify(token);
            return new Call(manager, admitted.caller(), false, admitted.permit());
        }
        if (browser.standing() != LoginBook.Standing.VALID) {
            http.header("Dandori-Login", browser.standing().name().toLowerCase(Locale.ROOT));
            throw new RefusedException(
                    Code.UNAUTHENTICATED, "this dashboard login has ended; 'dandori dashboard' makes a new one");
        }
        try {
            return new Call(manager, new Caller.OfUser(browser.user()), false, permitOf(browser));
        } catch (RefusedException e) {
            if (e.code() == Code.UNAUTHENTICATED) {
                http.header("Dandori-Login", "revoked");
            }
            throw e;
        }
    }

    /** A link is worth no more than the credential that made it. The first release did not note which that was. */
    private Permit permitOf(LoginBook.Holder browser) {
        if (browser.credential().isEmpty()) {
            authenticator.enabledUser(browser.user());
            return Permit.unlimited("", DASHBOARD);
        }
        return authenticator.identifyByHash(browser.credential()).permit().titled(DASHBOARD);
    }

    private static String token(Context http) {
        String header = Objects.requireNonNullElse(http.header("Authorization"), "");
        if (!header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
            throw new RefusedException(
                    Code.UNAUTHENTICATED, "send 'Authorization: Bearer TOKEN'; 'dandori token' makes one");
        }
        return header.substring(BEARER.length()).strip();
    }

    private void index(Context http, Call call) {
        List<Entry> entries = table.all().stream()
                .filter(route -> served(route.type()))
                .map(route -> new Entry(route.name(), route.access().who()))
                .toList();
        json(
                http,
                Json.completeBytes(
                        new Index(
                                Versions.PRODUCT,
                                call.isUser() ? call.name() : "",
                                call.admin(),
                                entries,
                                call.permit().readOnly()),
                        Index.class));
    }

    /** The others need a connection that lasts from one message to the next. */
    private static boolean served(Class<?> type) {
        return type != Submission.AddTasks.class
                && !Request.Upload.class.isAssignableFrom(type)
                && !Request.Channel.class.isAssignableFrom(type);
    }

    private void serve(Context http, Call call) throws IOException {
        String name = http.pathParam("name");
        if (!(table.typeOf(name) instanceof Class<?> type)) {
            List<String> names = table.all().stream().map(Routes.Route::name).toList();
            throw new RefusedException(
                    Code.NOT_FOUND, "there is no request " + Printable.quote(name) + Nearest.hint(name, names));
        }
        if (!served(type)) {
            throw new RefusedException(Code.BAD_INPUT, name + " is served by the line protocol only");
        }
        byte[] body = http.req().getInputStream().readNBytes(LARGEST_BODY_BYTES + 1);
        if (body.length > LARGEST_BODY_BYTES) {
            throw new RefusedException(
                    Code.BAD_INPUT, "the body is over the limit of " + Sizes.format(LARGEST_BODY_BYTES));
        }
        Request<?> request =
                (Request<?>) Json.readStrictly(body.length == 0 ? "{}".getBytes(StandardCharsets.UTF_8) : body, type);
        if (Boolean.TRUE.equals(http.attribute(FROM_DASHBOARD)) && !BrowserLogins.allows(request)) {
            throw new RefusedException(
                    Code.FORBIDDEN, "a dashboard's login cannot do that; 'dandori token' makes a full one");
        }
        if (request instanceof Logs.ReadLog log && log.follow()) {
            throw new RefusedException(Code.BAD_INPUT, "over HTTP, follow a log by asking again with an offset");
        }
        Routes.Streamed<?> answer = table.serve(call, request, InputStream.nullInputStream());
        if (request instanceof JobRequest.Watch) {
            // It may have waited for a minute.
            identify(http);
        }
        byte[] reply = Json.completeBytes(answer.reply(), Replies.typeOf(type));
        if (answer.bytes() == null) {
            json(http, reply);
        } else {
            http.header("Dandori-Reply", new String(reply, StandardCharsets.UTF_8));
            stream(http, answer.bytes());
        }
    }

    /** A stream cut short must not look whole, so a failure drops the connection. */
    private void stream(Context http, Link.Source bytes) {
        try {
            bytes.writeTo(new RevocableOutput(
                    http.contentType("application/octet-stream").res().getOutputStream(), () -> identify(http)));
        } catch (IOException | RuntimeException e) {
            ServletContextRequest.getServletContextRequest(http.req())
                    .getServletChannel()
                    .abort(e);
        }
    }

    private static void refuse(Exception e, Context http) {
        Refusal refusal;
        if (e instanceof RefusedException refused) {
            refusal = refused.refusal();
        } else if (e instanceof MalformedException) {
            refusal = new Refusal(Code.BAD_INPUT, String.valueOf(e.getMessage()));
        } else {
            LOG.warn("An HTTP request failed", e);
            refusal = new Refusal(Code.UNAVAILABLE, "the manager could not do that; its log says why");
        }
        http.status(
                switch (refusal.code()) {
                    case BAD_INPUT, INCOMPATIBLE -> HttpStatus.BAD_REQUEST;
                    case UNAUTHENTICATED -> HttpStatus.UNAUTHORIZED;
                    case FORBIDDEN -> HttpStatus.FORBIDDEN;
                    case NOT_FOUND -> HttpStatus.NOT_FOUND;
                    case CONFLICT -> HttpStatus.CONFLICT;
                    case UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE;
                });
        if (refusal.code() == Code.UNAUTHENTICATED) {
            http.header("WWW-Authenticate", "Bearer");
        }
        json(http, Json.completeBytes(refusal, Refusal.class));
    }

    private static void json(Context http, byte[] body) {
        http.contentType("application/json").result(body);
    }

    void stop() {
        javalin.stop();
    }
}
