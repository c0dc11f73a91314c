package org.dandori.manager.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.ManagerRequest.Revoked;
import org.dandori.manager.core.output.Change;

/** Credentials and invites, by the hashes of their secrets. It reads them, and has the store commit its changes. */
public final class Keys {
    private static final String COLUMNS = "SELECT hash, kind, name, issuer";

    private final Database database;
    private final Database reader;
    private final AuditLog audit;
    private final Consumer<List<Change>> commit;

    Keys(Database database, Database reader, AuditLog audit, Consumer<List<Change>> commit) {
        this.audit = audit;
        this.commit = commit;
        this.database = database;
        this.reader = reader;
    }

    /** A handshake does not wait behind a commit, but a transaction must see its own changes. */
    private Database source() {
        return database.inTransaction() ? database : reader;
    }

    /** Several changes for the price of one commit. */
    public <T> T together(Supplier<T> changes) {
        return database.transaction(changes);
    }

    public enum Kind {
        USER,
        NODE
    }

    /**
     * @param name whose it is; empty in an invite that lets a node choose
     * @param issuer the user who invited them
     */
    public record Key(String hash, Kind kind, String name, String issuer) {}

    /** An invite, open or not. */
    public record Invitation(Key key, double expires, int uses) {}

    private static Key key(ResultSet row) throws SQLException {
        return new Key(row.getString(1), Kind.valueOf(row.getString(2)), row.getString(3), row.getString(4));
    }

    public Optional<Key> credential(String hash) {
        return source()
                .query(COLUMNS + " FROM credentials WHERE hash IN (?, ?)", Keys::key, hash, TokenTable.LIMITED + hash)
                .stream()
                .findFirst();
    }

    public Optional<Key> ofNode(String name) {
        return source().query(COLUMNS + " FROM credentials WHERE kind = 'NODE' AND name = ?", Keys::key, name).stream()
                .findFirst();
    }

    public Optional<Invitation> invitation(String hash) {
        return source()
                .query(
                        COLUMNS + ", expires, uses FROM invites WHERE hash = ?",
                        row -> new Invitation(key(row), row.getDouble(5), row.getInt(6)),
                        hash)
                .stream()
                .findFirst();
    }

    void insert(Key key) {
        database.update(
                "INSERT INTO credentials VALUES (?, ?, ?, ?)",
                key.hash(),
                key.kind().name(),
                key.name(),
                key.issuer());
    }

    /** Admits someone without an invite. */
    public void add(Key key) {
        audit.with(
                AuditLog.entry(
                        Audit.MANAGER, "admit " + key.kind().name().toLowerCase(Locale.ROOT), key.name(), Map.of()),
                () -> commit.accept(List.of(new ServerChange.AddCredential(key))));
    }

    public void add(Invitation invitation) {
        commit.accept(List.of(new ServerChange.PutInvite(invitation)));
    }

    /** Spends one use of an invite on a credential; false if it has none left. */
    public boolean redeem(String inviteHash, Key credential) {
        return together(() -> {
            Optional<Invitation> open = invitation(inviteHash).filter(invite -> invite.uses() > 0);
            open.ifPresent(invite -> commit.accept(List.of(
                    new ServerChange.PutInvite(new Invitation(invite.key(), invite.expires(), invite.uses() - 1)),
                    new ServerChange.AddCredential(credential),
                    new Change.AddAudit(redemption(credential)))));
            return open.isPresent();
        });
    }

    private static Audit.Entry redemption(Key key) {
        boolean node = key.kind() == Kind.NODE;
        return AuditLog.entry(
                node ? "node " + key.name() : key.name(),
                node ? "join" : "log in",
                key.name(),
                Map.of("invitedBy", key.issuer()));
    }

    /** Whether the node had a credential. */
    public boolean revokeNode(String name) {
        return deleteCredentials("kind = 'NODE' AND name = ?", name) > 0;
    }

    /** The user's credentials but the spared one, and the invites for them or by them. */
    public Revoked revokeUser(String name, String sparedHash) {
        return together(() -> new Revoked(
                deleteCredentials("kind = 'USER' AND name = ? AND hash <> ?", name, sparedHash),
                deleteInvites("uses > 0 AND (issuer = ?1 OR (kind = 'USER' AND name = ?1))", name)));
    }

    /** A former admin's invites must not outlast their right to make them. */
    void deleteInvitesToOthers(String issuer) {
        deleteInvites("issuer = ?1 AND NOT (kind = 'USER' AND name = ?1)", issuer);
    }

    public int revokeInvites(double now) {
        return deleteInvites("uses > 0 AND expires > ?", now);
    }

    public void forgetInvitesBefore(double time) {
        deleteInvites("expires < ?", time);
    }

    public long invitesBy(String issuer, double now) {
        return database.number(
                "SELECT count(*) FROM invites WHERE issuer = ? AND uses > 0 AND expires > ?", issuer, now);
    }

    private int deleteCredentials(String where, Object... arguments) {
        return delete("SELECT hash FROM credentials WHERE " + where, arguments, ServerChange.DeleteCredential::new);
    }

    private int deleteInvites(String where, Object... arguments) {
        return delete("SELECT hash FROM invites WHERE " + where, arguments, ServerChange.DeleteInvite::new);
    }

    private int delete(String hashes, Object[] arguments, Function<String, Change> deletion) {
        return together(() -> {
            List<Change> changes = database.query(hashes, row -> deletion.apply(row.getString(1)), arguments);
            commit.accept(changes);
            return changes.size();
        });
    }
}
