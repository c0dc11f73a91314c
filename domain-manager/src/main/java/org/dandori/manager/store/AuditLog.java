package org.dandori.manager.store;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.admin.Audit;

/**
 * The table of who changed what. The core sends its entries among its other changes. Outside the core, an entry is
 * opened around the work, and goes into the first transaction that the work commits.
 */
public final class AuditLog {
    private final Database database;

    @SuppressWarnings("ThreadLocalUsage") // One for each store, so that a backup's copy cannot take this one's entry.
    private final ThreadLocal<Audit.Entry> pending = new ThreadLocal<>();

    AuditLog(Database database) {
        this.database = database;
    }

    public interface Work<T> {
        T run() throws IOException;
    }

    /** For what happens now, and at no request that could describe it. */
    public static Audit.Entry entry(String who, String action, String subject, Map<String, String> details) {
        return new Audit.Entry(0, System.currentTimeMillis() / 1e3, who, "", action, subject, details);
    }

    /** Work that fails before it commits anything leaves no entry. Work that stores nothing gets one when it ends. */
    public <T> T around(Audit.Entry entry, Work<T> work) throws IOException {
        Audit.Entry outer = pending.get();
        pending.set(entry);
        try {
            T result = work.run();
            commitPending();
            return result;
        } finally {
            pending.set(outer);
        }
    }

    /** Commits the entry together with the changes. */
    public void with(Audit.Entry entry, Runnable changes) {
        Audit.Entry outer = pending.get();
        pending.remove();
        try {
            database.transaction(() -> {
                changes.run();
                add(entry);
                return entry;
            });
        } finally {
            pending.set(outer);
        }
    }

    /** For work whose effect lies outside the store, and must not come before its entry. It is tried once. */
    public void commitPending() {
        Audit.Entry entry = pending.get();
        if (entry != null) {
            pending.remove();
            add(entry);
        }
    }

    /** Runs one transaction, and adds this thread's open entry to it. */
    <T> T transaction(Supplier<T> work) {
        Audit.Entry entry = pending.get();
        if (entry == null) {
            return database.transaction(work);
        }
        pending.remove();
        try {
            return database.transaction(() -> {
                add(entry);
                return work.get();
            });
        } catch (RuntimeException undone) {
            pending.set(entry);
            throw undone;
        }
    }

    void add(Audit.Entry entry) {
        database.update(
                "INSERT INTO audit (time, who, action, subject, body) VALUES (?, ?, ?, ?, ?)",
                entry.time(),
                entry.who(),
                entry.action(),
                entry.subject(),
                entry);
    }

    /** Reads on a connection of its own, so that commits and handshakes go on meanwhile. */
    public Audit.Page page(Audit.ListAudit asked) {
        int limit = asked.limit() <= 0 ? Audit.PAGE : Math.min(asked.limit(), Audit.PAGE);
        StringBuilder sql = new StringBuilder("SELECT number, body FROM audit WHERE number < ? AND time >= ?");
        List<Object> arguments =
                new ArrayList<>(List.of(asked.before() > 0 ? asked.before() : Long.MAX_VALUE, asked.since()));
        if (asked.until() > 0) {
            sql.append(" AND time < ?");
            arguments.add(asked.until());
        }
        Map.of("who", asked.who(), "action", asked.action(), "subject", asked.subject())
                .forEach((column, wanted) -> {
                    if (!wanted.isEmpty()) {
                        sql.append(" AND ").append(column).append(" = ?");
                        arguments.add(wanted);
                    }
                });
        arguments.add(limit + 1);
        try (Database own = new Database(database.file)) {
            List<Audit.Entry> found = own.query(
                    sql + " ORDER BY number DESC LIMIT ?",
                    row -> Json.read(row.getBytes(2), Audit.Entry.class).numbered(row.getLong(1)),
                    arguments.toArray());
            return found.size() > limit
                    ? new Audit.Page(
                            found.subList(0, limit), found.get(limit - 1).number())
                    : new Audit.Page(found, 0);
        }
    }
}
