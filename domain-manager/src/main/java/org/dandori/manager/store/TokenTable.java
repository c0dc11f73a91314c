package org.dandori.manager.store;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.dandori.internal.protocol.admin.TokenRequest.Token;

/**
 * The numbers, names and limits of users' credentials. A row outlives its credential, so that no number is given twice.
 */
public final class TokenTable {
    /** Before the hash of a token with limits. The first release would not keep to them, and so must not know it. */
    static final String LIMITED = "limited:";

    private static final String SELECT = "SELECT hash, number, name, label, login, read_only, created, expires, used"
            + " FROM credentials JOIN tokens USING (hash) WHERE ";

    private final Database database;
    private final Database reader;

    /** Uses that are not stored yet, by number, as a handshake must not wait for the disk. */
    private final Map<Long, Double> uses = new ConcurrentHashMap<>();

    /** @param hash as the store has it */
    public record Held(String hash, Token token) {}

    TokenTable(Database database, Database reader) {
        this.database = database;
        this.reader = reader;
    }

    /** What is stored in place of this token's secret. */
    public static String storedHash(String hash, Token token) {
        return token.readOnly() || token.expires() > 0 ? LIMITED + hash : hash;
    }

    /** Empty if it has been revoked. */
    public Optional<Held> byHash(String storedHash) {
        return select("hash = ?", storedHash).stream().findFirst();
    }

    public Optional<Held> byNumber(long number) {
        return select("number = ?", number).stream().findFirst();
    }

    public List<Held> ofUser(String user) {
        return select("kind = 'USER' AND name = ?", user);
    }

    public List<Held> all() {
        return select("kind = 'USER'");
    }

    public List<Held> expiredBefore(double time) {
        return select("expires > 0 AND expires < ?", time);
    }

    /** Ask for it in the transaction that adds the token. */
    public long nextNumber() {
        return database.number("SELECT ifnull(max(number), 0) + 1 FROM tokens");
    }

    private List<Held> select(String where, Object... arguments) {
        return (database.inTransaction() ? database : reader)
                .query(
                        SELECT + where + " ORDER BY number",
                        row -> new Held(
                                row.getString(1),
                                new Token(
                                        row.getLong(2),
                                        row.getString(3),
                                        row.getString(4),
                                        row.getBoolean(5),
                                        row.getBoolean(6),
                                        row.getDouble(7),
                                        row.getDouble(8),
                                        uses.getOrDefault(row.getLong(2), row.getDouble(9)))),
                        arguments);
    }

    void putLogin(Keys.Key key) {
        put(key.hash(), new Token(nextNumber(), key.name(), "", true, false, System.currentTimeMillis() / 1e3, 0, 0));
    }

    void put(String storedHash, Token token) {
        database.update(
                "REPLACE INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, 0)",
                token.number(),
                storedHash,
                token.name(),
                token.login(),
                token.readOnly(),
                token.created(),
                token.expires());
    }

    public void noteUse(Token token, double now) {
        uses.put(token.number(), now);
    }

    public void saveUses() {
        Map<Long, Double> saved = Map.copyOf(uses);
        if (!saved.isEmpty()) {
            database.transaction(() -> {
                saved.forEach(
                        (number, time) -> database.update("UPDATE tokens SET used = ? WHERE number = ?", time, number));
                return saved;
            });
            saved.forEach(uses::remove);
        }
    }
}
