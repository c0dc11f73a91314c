package org.dandori.manager.store;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.table.Task;

/**
 * The domain on disk. Every method that writes has made it durable when it returns, or has thrown a {@link
 * StoreException} and written nothing. A job's tasks arrive as the chunks of a <em>draft</em>, which becomes a job in
 * one small transaction.
 */
public final class Store implements AutoCloseable {
    public static final String FILE = "store.db";

    /** More than this is stored on the submitter's time, not the core's. */
    private static final int LARGEST_OFFER_BYTES = 128 * 1024;

    private final Database database;
    private final Database reader;
    private final Keys keys;
    private final AtomicLong lastDraft;
    private final Map<String, Offer> offers = new ConcurrentHashMap<>();

    private Store(Database database) {
        this.database = database;
        lastDraft = new AtomicLong(database.number("SELECT ifnull(max(draft), 0) FROM chunks"));
        reader = new Database(database.file);
        keys = new Keys(database, reader);
    }

    /** Makes the file if there is none, and brings an older one up to date. */
    public static Store open(Path file) {
        Database database = new Database(file);
        try {
            Schema.migrate(database, Schema.STEPS);
            return new Store(database);
        } catch (StoreException e) {
            database.close();
            throw e;
        }
    }

    public Keys keys() {
        return keys;
    }

    /** The one stored record of this type, whose name is part of the format. */
    public <T extends Record> Optional<T> setting(Class<T> type) {
        return database.records(type, "SELECT value FROM settings WHERE name = ?", Json.nameOf(type)).stream()
                .findFirst();
    }

    public void set(Record setting) {
        database.update("REPLACE INTO settings VALUES (?, ?)", Json.nameOf(setting.getClass()), setting);
    }

    public StoredDomain load() {
        List<Stored.JobRow> ended = new ArrayList<>();
        List<StoredDomain.WholeJob> active = new ArrayList<>();
        for (Stored.JobRow row :
                database.records(Stored.JobRow.class, "SELECT body FROM jobs ORDER BY length(job), job")) {
            if (row.isArchived()) {
                ended.add(row);
            } else {
                active.add(JobReader.read(database, row));
            }
        }
        return new StoredDomain(
                setting(Stored.DomainRow.class).orElse(null),
                database.records(Stored.UserRow.class, "SELECT body FROM users ORDER BY name"),
                database.records(Stored.NodeRow.class, "SELECT body FROM nodes ORDER BY name"),
                database.records(Stored.UsageRow.class, "SELECT body FROM usage ORDER BY hour, user"),
                ended,
                active,
                PinTable.read(database));
    }

    /** Reads on a connection of its own, so that commits go on meanwhile. */
    public Optional<StoredDomain.WholeJob> load(String job) {
        try (Database own = new Database(database.file)) {
            return own.transaction(
                    () -> own.records(Stored.JobRow.class, "SELECT body FROM jobs WHERE job = ?", job).stream()
                            .findFirst()
                            .map(row -> JobReader.read(own, row)));
        }
    }

    public long newDraft() {
        return lastDraft.incrementAndGet();
    }

    public void addChunk(long draft, int firstIndex, List<Task> tasks) {
        byte[] encoded = Json.bytes(Chunk.of(tasks));
        database.update("INSERT INTO chunks VALUES (?, ?, ?)", draft, firstIndex, encoded);
    }

    /**
     * Says which draft a {@link Change.AddJob} with this key would mean, until {@link #withdraw}.
     *
     * @param last the tasks that are not stored yet; if few, they go with the job, which saves a commit
     * @return false if another draft is on offer under the key
     */
    public boolean offer(String key, long draft, int firstIndex, List<Task> last) {
        byte[] encoded = Json.bytes(Chunk.of(last));
        if (encoded.length > LARGEST_OFFER_BYTES) {
            addChunk(draft, firstIndex, last);
            encoded = new byte[0];
        }
        return offers.putIfAbsent(key, new Offer(draft, firstIndex, encoded)) == null;
    }

    public void withdraw(String key) {
        offers.remove(key);
    }

    /** Deletes a draft unless it has become a job. */
    public void discard(long draft) {
        database.update(
                "DELETE FROM chunks WHERE draft = ?1 AND NOT EXISTS (SELECT 1 FROM submissions WHERE draft = ?1)",
                draft);
    }

    /** Deletes the drafts that a crash left. Call it before any is begun. */
    public void discardDrafts() {
        database.update("DELETE FROM chunks WHERE draft NOT IN (SELECT draft FROM submissions)");
    }

    public void commit(List<Change> changes) {
        database.transaction(() -> {
            changes.forEach(this::apply);
            return changes.size();
        });
    }

    private void apply(Change change) {
        if (change instanceof Change.PutTask put) {
            database.update(
                    "REPLACE INTO tasks VALUES (?, ?, ?)", put.job(), put.task().index(), put.task());
        } else if (change instanceof Change.PutJob put) {
            database.update(
                    "REPLACE INTO jobs VALUES (?, ?)", put.job().summary().id(), put.job());
        } else if (change instanceof Change.PutFile put) {
            database.update(
                    "REPLACE INTO files VALUES (?, ?, ?)", put.job(), put.file().path(), put.file());
        } else if (change instanceof Change.DeleteFile delete) {
            database.update("DELETE FROM files WHERE job = ? AND path = ?", delete.job(), delete.path());
        } else if (change instanceof Change.PutPin put) {
            PinTable.put(database, put.pin());
        } else if (change instanceof Change.DeletePin delete) {
            PinTable.delete(database, delete.pin());
        } else if (change instanceof Change.PutUsage put) {
            database.update(
                    "REPLACE INTO usage VALUES (?, ?, ?)",
                    put.usage().user(),
                    put.usage().hour(),
                    put.usage());
        } else if (change instanceof Change.PutDomain put) {
            set(put.domain());
        } else if (change instanceof Change.PutNode put) {
            database.update("REPLACE INTO nodes VALUES (?, ?)", put.node().name(), put.node());
        } else if (change instanceof Change.DeleteNode delete) {
            database.update("DELETE FROM nodes WHERE name = ?", delete.name());
            keys.revokeNode(delete.name());
        } else if (change instanceof Change.PutUser put) {
            putUser(put.user());
        } else if (change instanceof Change.AddJob add) {
            addJob(add);
        } else if (change instanceof Change.PutSpec put) {
            database.update("UPDATE submissions SET spec = ? WHERE job = ?", put.spec(), put.job());
        } else if (change instanceof Change.AppendTasks append) {
            database.update(
                    "INSERT INTO chunks SELECT draft, ?, ? FROM submissions WHERE job = ?",
                    append.firstIndex(),
                    Chunk.of(append.tasks()),
                    append.job());
        } else if (change instanceof Change.DeleteJob delete) {
            deleteJob(delete.job());
        } else {
            throw new IllegalStateException("no way to store " + change.getClass());
        }
    }

    private void putUser(Stored.UserRow user) {
        UserProfile profile = user.profile();
        database.update("REPLACE INTO users VALUES (?, ?)", profile.name(), user);
        if (user.removed()) {
            keys.deleteUser(profile.name(), "");
        } else if (!profile.admin()) {
            keys.deleteInvitesToOthers(profile.name());
        }
    }

    private void addJob(Change.AddJob add) {
        Offer offer = Objects.requireNonNull(offers.get(add.key()), "a job that was never offered");
        database.update("INSERT INTO submissions VALUES (?, ?, ?)", add.job(), offer.draft(), add.spec());
        if (offer.last().length > 0) {
            database.update("INSERT INTO chunks VALUES (?, ?, ?)", offer.draft(), offer.firstIndex(), offer.last());
        }
    }

    private void deleteJob(String job) {
        database.update("DELETE FROM chunks WHERE draft = (SELECT draft FROM submissions WHERE job = ?)", job);
        for (String table : List.of("submissions", "jobs", "tasks", "files")) {
            database.update("DELETE FROM " + table + " WHERE job = ?", job);
        }
    }

    /** Lets the next commits reuse the log's own blocks, which a full disk cannot refuse. */
    public void rewindLog() {
        database.script("PRAGMA wal_checkpoint(PASSIVE)");
    }

    /** Writes a consistent copy to a new file while commits go on. */
    public void copyTo(Path copy) {
        try (Database own = new Database(database.file)) {
            own.update("VACUUM INTO ?", copy.toString());
        }
    }

    /** Reads every page, and throws if any is damaged. */
    public void verify() {
        String verdict = database.query("PRAGMA integrity_check(1)", row -> row.getString(1))
                .get(0);
        if (!verdict.equals("ok")) {
            throw StoreException.damaged(database.file, verdict, null);
        }
    }

    @Override
    public void close() {
        try (database) {
            reader.close();
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    private record Offer(long draft, int firstIndex, byte[] last) {}
}
