package org.dandori.manager.server.access;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.admin.ManagerRequest.Invited;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.internal.text.Durations;
import org.dandori.internal.wire.Endpoint;
import org.dandori.internal.wire.Hello;
import org.dandori.internal.wire.Invite;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.internal.wire.Role;
import org.dandori.internal.wire.Secrets;
import org.dandori.internal.wire.TaskToken;
import org.dandori.internal.wire.Versions;
import org.dandori.internal.wire.Welcome;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.server.loop.CoreLoop;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.server.service.Permit;
import org.dandori.manager.store.DomainIdentity;
import org.dandori.manager.store.Keys;
import org.dandori.manager.store.Keys.Invitation;
import org.dandori.manager.store.Keys.Kind;
import org.dandori.manager.store.ServerChange;
import org.dandori.manager.store.Store;
import org.dandori.manager.store.TokenTable;
import org.jspecify.annotations.Nullable;

/** Turns tokens into callers, and invites into tokens. */
public final class Authenticator {
    private static final double DAY = 86_400;
    private static final double LONGEST_INVITE = 366 * DAY;
    private static final int MOST_OPEN_INVITES = 10_000;
    private static final int SHORTEST_TOKEN = 22;

    private final Store store;
    private final Keys keys;
    private final DomainIdentity identity;
    private final CoreLoop core;
    private final BlockingQueue<Redemption> waiting = new LinkedBlockingQueue<>();

    public Authenticator(Store store, DomainIdentity identity, CoreLoop core) {
        this.store = store;
        keys = store.keys();
        this.identity = identity;
        this.core = core;
    }

    public record Admitted(Caller caller, Permit permit, Welcome welcome) {
        public Admitted by(@Nullable ManagerTerm manager, String pin) {
            return new Admitted(caller, permit, welcome.from(manager, pin));
        }
    }

    public Admitted admit(Hello hello) {
        if (hello.version() != Versions.PROTOCOL) {
            throw new RefusedException(
                    Code.INCOMPATIBLE,
                    "the manager (Dandori " + Versions.PRODUCT + ") speaks protocol " + Versions.PROTOCOL
                            + " and this program " + hello.version() + "; upgrade the older of the two");
        }
        if (!hello.domain().isEmpty() && !hello.domain().equals(identity.domain())) {
            throw unknown("this credential is for an earlier domain; the one here now needs a new invite");
        }
        if (!hello.invite().isEmpty()) {
            requireOpen(hello);
            redeem(hello);
        }
        Admitted admitted = identify(hello.token());
        if (hello.role() == Role.AGENT && !(admitted.caller instanceof Caller.OfNode)) {
            throw new RefusedException(Code.FORBIDDEN, "only a node's credential can run an agent");
        }
        if (hello.role() == Role.SCHEDULER && !(admitted.caller instanceof Caller.OfUser)) {
            throw new RefusedException(Code.FORBIDDEN, "only a user's credential can run a scheduler");
        }
        if (hello.role() != Role.CLIENT) {
            admitted.permit().requireWriting();
        }
        return admitted;
    }

    public Admitted identify(String token) {
        Optional<TaskToken> task = TaskToken.parse(token);
        if (task.isPresent()) {
            return identify(task.get());
        }
        return identifyByHash(Secrets.hash(token));
    }

    /** For what rests on a credential without holding its secret, as a link to the dashboard does. */
    public Admitted identifyByHash(String hash) {
        Keys.Key key = keys.credential(hash).orElseThrow(Authenticator::revoked);
        if (key.kind() == Kind.NODE) {
            return new Admitted(
                    new Caller.OfNode(key.name()),
                    Permit.unlimited(key.hash(), ""),
                    welcome(key.issuer(), false, key.name()));
        }
        TokenTable.Held held = store.tokens().byHash(key.hash()).orElseThrow(Authenticator::revoked);
        Permit permit = Permit.of(held);
        permit.requireUnexpired();
        boolean admin = enabledUser(key.name()).admin();
        store.tokens().noteUse(held.token(), SteadyClock.wallSeconds());
        return new Admitted(new Caller.OfUser(key.name()), permit, welcome(key.name(), admin, ""));
    }

    public UserProfile enabledUser(String name) {
        return core.query(domain -> domain.user(name).filter(user -> !domain.isDisabled(name)))
                .orElseThrow(() -> isDisabled(name)
                        ? unknown(
                                "the user " + name + " is disabled; an admin can undo that with 'dandori user enable'")
                        : revoked());
    }

    private boolean isDisabled(String user) {
        return core.query(domain -> domain.isDisabled(user));
    }

    /** An invite waits, unspent, while the user whom it is for or from is disabled. */
    private void requireOpen(Hello hello) {
        if (keys.credential(Secrets.hash(hello.token())).isPresent()) {
            return;
        }
        keys.invitation(Secrets.hash(hello.invite())).map(Invitation::key).ifPresent(invite -> {
            if (isDisabled(invite.issuer()) || (invite.kind() == Kind.USER && isDisabled(invite.name()))) {
                throw unknown("that invite is for or from a user who is disabled");
            }
        });
    }

    private Admitted identify(TaskToken task) {
        Keys.Key node =
                keys.ofNode(task.node()).filter(key -> task.verify(key.hash())).orElseThrow(Authenticator::revoked);
        String owner = core.query(domain -> domain.ownerOf(task.job())
                        .filter(user -> domain.isRunning(task.node(), task.job(), task.run())))
                .orElseThrow(() -> unknown("this task's run has ended, and its credential with it"));
        return new Admitted(
                new Caller.OfTask(task.node(), task.job(), task.run()),
                Permit.unlimited(node.hash(), ""),
                welcome(owner, false, task.node()));
    }

    public void requireValid(String hash) {
        if (keys.credential(hash).isEmpty()) {
            throw revoked();
        }
    }

    private Welcome welcome(String user, boolean admin, String node) {
        return new Welcome(identity.domain(), identity.epoch(), user, admin, node, Versions.PRODUCT);
    }

    /** Whoever gets the lock serves all who wait in one commit, so a room of new nodes does not queue for the disk. */
    private void redeem(Hello hello) {
        Redemption mine = new Redemption(hello);
        waiting.add(mine);
        synchronized (this) {
            if (!mine.served) {
                serveWaiting();
            }
            if (mine.fault != null) {
                throw mine.fault;
            }
        }
    }

    private void serveWaiting() {
        List<Redemption> batch = new ArrayList<>();
        waiting.drainTo(batch);
        try {
            keys.together(() -> {
                for (Redemption each : batch) {
                    try {
                        spend(each.hello);
                    } catch (RefusedException e) {
                        each.fault = e;
                    }
                }
                return batch;
            });
        } catch (RuntimeException e) {
            batch.forEach(each -> each.fault = e);
        }
        batch.forEach(each -> each.served = true);
    }

    /** Its outcome is guarded by the authenticator's lock. */
    private static final class Redemption {
        final Hello hello;
        boolean served;

        @Nullable
        RuntimeException fault;

        Redemption(Hello hello) {
            this.hello = hello;
        }
    }

    /** A token that is known already spends nothing. */
    private void spend(Hello hello) {
        String hash = Secrets.hash(hello.token());
        if (keys.credential(hash).isPresent()) {
            return;
        }
        Invitation invitation = keys.invitation(Secrets.hash(hello.invite()))
                .orElseThrow(
                        () -> unknown("this domain does not know that invite: it was revoked, or expired long ago"));
        double late = SteadyClock.wallSeconds() - invitation.expires();
        if (late > 0) {
            throw unknown("that invite expired " + Durations.format(late) + " ago; ask for a new one");
        }
        if (invitation.uses() <= 0) {
            throw spent();
        }
        if (hello.token().length() < SHORTEST_TOKEN
                || TaskToken.parse(hello.token()).isPresent()) {
            throw new RefusedException(
                    Code.BAD_INPUT, "a new token must be at least " + SHORTEST_TOKEN + " random characters");
        }
        Keys.Key invite = invitation.key();
        if (!keys.redeem(invite.hash(), new Keys.Key(hash, invite.kind(), nameFor(invite, hello), invite.issuer()))) {
            throw spent();
        }
    }

    private String nameFor(Keys.Key invite, Hello hello) {
        boolean asNode = hello.role() == Role.AGENT || !hello.node().isEmpty();
        if (invite.kind() == Kind.USER) {
            if (asNode) {
                throw new RefusedException(
                        Code.BAD_INPUT,
                        "that is a user's invite, for 'dandori login'; a node's comes from 'dandori node invite'");
            }
            return invite.name();
        }
        if (!asNode) {
            throw new RefusedException(
                    Code.BAD_INPUT,
                    "that is a node's invite, for 'dandori agent --join'; a user's comes from 'dandori user invite'");
        }
        String name = PlainNames.require(hello.node().isEmpty() ? invite.name() : hello.node());
        if (!invite.name().isEmpty() && !invite.name().equals(name)) {
            throw new RefusedException(
                    Code.FORBIDDEN, "that invite is for the node " + invite.name() + ", not " + name);
        }
        requireFree(name);
        return name;
    }

    private void requireFree(String node) {
        if (keys.ofNode(node).isPresent()) {
            throw PlainNames.taken(node);
        }
    }

    /** Makes a token good without an invite, for the manager's own account and node. */
    public synchronized void enrol(String token, Kind kind, String name) {
        String hash = Secrets.hash(token);
        if (keys.credential(hash).isEmpty()) {
            if (kind == Kind.NODE) {
                requireFree(PlainNames.require(name));
            }
            keys.add(new Keys.Key(hash, kind, name, identity.founder()));
        }
    }

    public Invited invite(
            Kind kind, String name, String issuer, double seconds, int uses, Endpoint endpoint, boolean remote) {
        if (!(seconds >= 0 && seconds <= LONGEST_INVITE) || uses < 0) {
            throw new RefusedException(Code.BAD_INPUT, "an invite lasts up to a year, and serves once or more");
        }
        double now = SteadyClock.wallSeconds();
        if (keys.invitesBy(issuer, now) >= MOST_OPEN_INVITES) {
            throw new RefusedException(
                    Code.CONFLICT, "you have " + MOST_OPEN_INVITES + " open invites, which is the limit");
        }
        String secret = Secrets.fresh();
        Invited invited = new Invited(
                new Invite(endpoint, secret).text(), seconds == 0 ? DAY : seconds, Math.max(1, uses), remote);
        keys.add(new Invitation(
                new Keys.Key(Secrets.hash(secret), kind, name, issuer), now + invited.seconds(), invited.uses()));
        return invited;
    }

    /** An expired invite or token is kept a while, so that its holder is told why it fails. */
    public void tidy() {
        double longAgo = SteadyClock.wallSeconds() - 7 * DAY;
        keys.forgetInvitesBefore(longAgo);
        store.commit(store.tokens().expiredBefore(longAgo).stream()
                .<Change>map(held -> new ServerChange.DeleteCredential(held.hash()))
                .toList());
        store.tokens().saveUses();
    }

    private static RefusedException spent() {
        return unknown("that invite has been used; ask for a new one");
    }

    private static RefusedException revoked() {
        return unknown("the domain does not know this credential: it was revoked, or its user or node was removed");
    }

    private static RefusedException unknown(String message) {
        return new RefusedException(Code.UNAUTHENTICATED, message);
    }
}
