package org.dandori.manager.server.service;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.wire.Link;
import org.dandori.manager.core.input.AuditEntries;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.store.AuditLog;
import org.jspecify.annotations.Nullable;

/**
 * Every request that the manager serves, with who may make it. Handlers run on the caller's own thread and may block.
 * They refuse by throwing {@link RefusedException} or {@link InputException}.
 */
public final class Routes {
    private final Map<String, Route> byName = new TreeMap<>();
    private final AuditLog audit;

    public Routes(AuditLog audit) {
        this.audit = audit;
    }

    public <R, Q extends Request<R>> void add(Class<Q> type, Access access, Handler<Q, R> handler) {
        put(type, access, (call, request, in) -> new Streamed<>(handler.handle(call, type.cast(request)), null));
    }

    public <R, Q extends Request.Download<R>> void download(
            Class<Q> type, Access access, Handler<Q, Streamed<R>> handler) {
        put(type, access, (call, request, in) -> handler.handle(call, type.cast(request)));
    }

    /** The sender is told to go ahead at the first read, so a handler that refuses before reading costs no transfer. */
    public <R, Q extends Request.Upload<R>> void upload(Class<Q> type, Access access, Receiver<Q, R> handler) {
        put(type, access, (call, request, in) -> new Streamed<>(handler.handle(call, type.cast(request), in), null));
    }

    /** For a handler that makes its change by asking the core, whose entry in the audit log is then the only one. */
    public void forward(Class<?> type, Access access, Handler<Request<?>, Object> handler) {
        enter(new Route(
                Json.nameOf(type),
                type,
                access,
                (call, request, in) -> new Streamed<>(handler.handle(call, request), null)));
    }

    /** Whatever administers the domain is audited, unless its request says that it only reads. */
    private void put(Class<?> type, Access access, Receiver<Request<?>, Streamed<?>> handler) {
        boolean audited = (access.isForAdmins() || ManagerRequest.class.isAssignableFrom(type))
                && !Request.Reading.class.isAssignableFrom(type);
        enter(new Route(
                Json.nameOf(type),
                type,
                access,
                audited
                        ? (call, request, in) -> audited(call, request, () -> handler.handle(call, request, in))
                        : handler));
    }

    /** The request's entry in the audit log is committed with the first thing that the work commits. */
    public <T> T audited(Call call, Request<?> request, AuditLog.Work<T> work) throws IOException {
        return audit.around(
                AuditEntries.of(
                        SteadyClock.wallSeconds(), call.caller(), call.permit().title(), request, Map.of()),
                work);
    }

    private void enter(Route route) {
        if (byName.putIfAbsent(route.name(), route) != null) {
            throw new IllegalStateException("two routes are named " + route.name());
        }
    }

    /** By name. */
    public Collection<Route> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    public @Nullable Type typeOf(String name) {
        Route route = byName.get(name);
        return route == null ? null : route.type();
    }

    /** The one way to a handler, whatever carried the request. */
    public Streamed<?> serve(Call call, Request<?> request, InputStream upload) throws IOException {
        Route route = byName.get(Json.nameOf(request.getClass()));
        if (route == null) {
            throw new RefusedException(
                    Code.NOT_FOUND, "this manager does not serve " + Json.nameOf(request.getClass()));
        }
        call.requireAlive();
        if (!(request instanceof Request.Reading)) {
            call.permit().requireWriting();
        }
        if (!route.access().admits(call)) {
            throw new RefusedException(Code.FORBIDDEN, "only " + route.access().who() + " may do that");
        }
        try {
            return route.handler().handle(call, request, upload);
        } catch (InputException e) {
            throw new RefusedException(Code.BAD_INPUT, String.valueOf(e.getMessage()));
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    public record Route(String name, Class<?> type, Access access, Receiver<Request<?>, Streamed<?>> handler) {}

    /** @param bytes what follows the reply; null if nothing does. Open files inside it, as it may never be called */
    public record Streamed<R>(R reply, Link.@Nullable Source bytes) {}

    public interface Handler<Q, R> {
        R handle(Call call, Q request) throws IOException;
    }

    public interface Receiver<Q, R> {
        R handle(Call call, Q request, InputStream bytes) throws IOException;
    }
}
