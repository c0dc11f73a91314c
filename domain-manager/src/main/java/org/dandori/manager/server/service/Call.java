package org.dandori.manager.server.service;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Link;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.jspecify.annotations.Nullable;

/** Who is asking. It lasts as long as their connection, whose thread alone uses it. */
public final class Call {
    private final ManagerContext manager;
    private final Caller caller;
    private final boolean local;
    private final Permit permit;
    private final Map<Class<?>, Scoped> scoped = new HashMap<>();
    private @Nullable Successor successor;

    public Call(ManagerContext manager, Caller caller, boolean local, Permit permit) {
        this.permit = permit;
        this.manager = manager;
        this.caller = caller;
        this.local = local;
    }

    public Caller caller() {
        return caller;
    }

    /** The user's name, or the name of the node that is calling or runs the calling task. */
    public String name() {
        if (caller instanceof Caller.OfTask task) {
            return task.node();
        }
        return caller instanceof Caller.OfUser user ? user.name() : ((Caller.OfNode) caller).name();
    }

    public Permit permit() {
        return permit;
    }

    /** Hands a request to the core as this caller. */
    @SuppressWarnings("unchecked") // The core answers with the type that the request declares.
    public <R> R ask(Request<R> request) {
        return (R) manager.ask(ticket -> new Event.Asked(ticket, caller, request, permit.title()));
    }

    public boolean isUser() {
        return caller instanceof Caller.OfUser;
    }

    public boolean isNode() {
        return caller instanceof Caller.OfNode;
    }

    /** Whether this is the manager's own account, on its Unix socket. */
    public boolean local() {
        return local;
    }

    /** As of now, not as of connecting. */
    public boolean admin() {
        return isUser()
                && manager.query(domain -> domain.user(name()))
                        .map(UserProfile::admin)
                        .orElse(false);
    }

    /** Refuses all but the job's owner, its running tasks and admins. */
    public void requireJob(String job) {
        Optional<String> owner = manager.query(domain -> domain.ownerOf(job));
        if (owner.isEmpty()) {
            throw new RefusedException(Code.NOT_FOUND, "there is no job " + Printable.quote(job));
        }
        boolean own = caller instanceof Caller.OfTask task
                ? task.job().equals(job)
                : isUser() && owner.get().equals(name());
        if (!own && !admin()) {
            throw new RefusedException(Code.FORBIDDEN, "job " + job + " is not yours");
        }
    }

    /** Refuses all but that user and admins, and a user who does not exist. Returns the name. */
    public String requireOwnOrAdmin(String user) {
        if (!name().equals(user) && !admin()) {
            throw new RefusedException(Code.FORBIDDEN, "only admins may do that for another user");
        }
        if (manager.query(domain -> domain.user(user)).isEmpty()) {
            throw new RefusedException(Code.NOT_FOUND, "there is no user " + Printable.quote(user));
        }
        return user;
    }

    void requireAlive() {
        permit.requireUnexpired();
        if (caller instanceof Caller.OfTask task
                && !manager.query(domain -> domain.isRunning(task.node(), task.job(), task.run()))) {
            throw new RefusedException(Code.UNAUTHENTICATED, "this task's run has ended, and its credential with it");
        }
    }

    /** The connection's one object of this type, made on first use and closed with the connection. */
    public <T extends Scoped> T scoped(Class<T> type, Supplier<T> maker) {
        return type.cast(scoped.computeIfAbsent(type, key -> maker.get()));
    }

    /** For the handler of a {@code Request.Channel}: once the answer has left, the connection goes to this. */
    public void handOver(Successor next) {
        successor = next;
    }

    public Optional<Successor> successor() {
        return Optional.ofNullable(successor);
    }

    /** Has a connection, on that connection's thread, which closes it afterwards. */
    public interface Successor {
        void take(Link link) throws IOException;
    }

    /** The connection is gone. */
    public void end() {
        List<Scoped> all = new ArrayList<>(scoped.values());
        scoped.clear();
        all.forEach(Scoped::close);
    }

    /** State that spans the requests of one connection. */
    public interface Scoped {
        void close();
    }
}
