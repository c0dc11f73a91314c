package org.dandori.manager.server.service;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.manager.core.Domain;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.ServerChange;

/** What the manager offers a {@link Service}, from any thread. Refusals are thrown as {@code RefusedException}. */
public interface ManagerContext {
    Home home();

    /** A private folder for a service's state. It is part of a backup. */
    Path folder(String name);

    /** What the service has stored with {@link ServerChange.PutRecord}. */
    <T extends Record> List<T> records(String service, Class<T> type) throws IOException;

    /** For changes that the manager makes by itself. Those that a route or the core makes are audited already. */
    AuditLog audit();

    /** It is durable when this returns. */
    void commit(ServerChange change);

    /** The user whose account runs the manager. */
    Caller.OfUser founder();

    /** Takes a route as if that caller had asked over a connection. */
    <R> R call(Caller caller, Request<R> request) throws IOException;

    /** Hands a request straight to the core, past the routes. */
    <R> R ask(Caller caller, Request<R> request);

    /** Hands the core the event made for a fresh ticket, and waits for its reply. */
    Object ask(LongFunction<Event> event);

    /** Hands the core an event that has no reply, and waits until it is committed. */
    void tell(Event event);

    /** Looks at the core on its own thread, so be brief. */
    <T> T query(Function<Domain, T> question);

    /** False if the agent is not connected. Nothing is sent again. */
    boolean tellAgent(String node, ToAgent message);

    /** Takes a kind of message away from the core. The receiver gets the node's name, on that agent's reader thread. */
    <M extends FromAgent> void onAgent(Class<M> type, BiConsumer<String, M> receiver);

    /** Refuses, in words for the user, if the manager's disk cannot take so many bytes of new work. */
    void requireRoom(long bytes);

    DiskQuotas diskQuotas();

    /** How many more bytes the disk must have free to take so many; 0 if it can. */
    long roomLacking(long bytes);

    /** A TLS listener on loopback, for the near end of tunnels. It opens on first use; its port differs each start. */
    InetSocketAddress tunnelTarget() throws IOException;

    /** Shows a sentence to admins until it is replaced under the same key; an empty one takes it away. */
    void notice(String key, String text);
}
