package org.dandori.manager.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import org.dandori.internal.protocol.admin.ManagerRequest.Revoked;

/** Credentials and invites, by the hashes of their secrets. */
public final class Keys {
    private static final String COLUMNS = "SELECT hash, kind, name, issuer";

    private final Database database;
    private final Database reader;

    Keys(Database database, Database reader) {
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
        return source().query(COLUMNS + " FROM credentials WHERE hash = ?", Keys::key, hash).stream()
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

    public void add(Key key) {
        database.update(
                "INSERT INTO credentials VALUES (?, ?, ?, ?)",
                key.hash(),
                key.kind().name(),
                key.name(),
                key.issuer());
    }

    public void add(Invitation invitation) {
        Key key = invitation.key();
        database.update(
                "INSERT INTO invites VALUES (?, ?, ?, ?, ?, ?)",
                key.hash(),
                key.kind().name(),
                key.name(),
                key.issuer(),
                invitation.expires(),
                invitation.uses());
    }

    /** Spends one use of an invite on a credential; false if it has none left. */
    public boolean redeem(String inviteHash, Key credential) {
        return database.transaction(() -> {
            boolean spent =
                    database.update("UPDATE invites SET uses = uses - 1 WHERE hash = ? AND uses > 0", inviteHash) > 0;
            if (spent) {
                add(credential);
            }
            return spent;
        });
    }

    /** Whether the node had a credential. */
    public boolean revokeNode(String name) {
        return database.update("DELETE FROM credentials WHERE kind = 'NODE' AND name = ?", name) > 0;
    }

    /** The user's credentials but the spared one, and the invites for them or by them. */
    public Revoked revokeUser(String name, String sparedHash) {
        return database.transaction(() -> deleteUser(name, sparedHash));
    }

    Revoked deleteUser(String name, String sparedHash) {
        return new Revoked(
                database.update(
                        "DELETE FROM credentials WHERE kind = 'USER' AND name = ? AND hash <> ?", name, sparedHash),
                database.update(
                        "DELETE FROM invites WHERE uses > 0 AND (issuer = ?1 OR (kind = 'USER' AND name = ?1))", name));
    }

    /** A former admin's invites must not outlast their right to make them. */
    void deleteInvitesToOthers(String issuer) {
        database.update("DELETE FROM invites WHERE issuer = ?1 AND NOT (kind = 'USER' AND name = ?1)", issuer);
    }

    public int revokeInvites(double now) {
        return database.update("DELETE FROM invites WHERE uses > 0 AND expires > ?", now);
    }

    public void forgetInvitesBefore(double time) {
        database.update("DELETE FROM invites WHERE expires < ?", time);
    }

    public long invitesBy(String issuer, double now) {
        return database.number(
                "SELECT count(*) FROM invites WHERE issuer = ? AND uses > 0 AND expires > ?", issuer, now);
    }
}
