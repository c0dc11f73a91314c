package org.dandori.manager.store;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.admin.UserProfile;
import org.dandori.manager.core.input.StoredDomain;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.core.output.Stored;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/**
 * The domain on disk. All that is written is a {@link Change}, which {@link #commit} has made durable when it returns.
 * If it throws a {@link StoreException}, no row was written. A job's tasks arrive as the chunks of a <em>draft</em>,
 * which becomes a job in one small transaction.
 */
public final class Store implements AutoCloseable {
    public static final String FILE = "store.db";
    /** Beside the file, with a folder for each service. */
    public static final String DATA = "data";

    /** More than this is stored on the submitter's time, not the core's. */
    private static final int LARGEST_OFFER_BYTES = 128 * 1024;

    private final Database database;
    private final Database reader;
    private final Keys keys;
    private final AuditLog audit;
    private final TokenTable tokens;
    private final UsageTables usage;
    private final AtomicLong lastDraft;
    private final Map<String, Offer> offers = new ConcurrentHashMap<>();

    private Store(Database database) {
        this.database = database;
        lastDraft = new AtomicLong(database.number("SELECT ifnull(max(draft), 0) FROM chunks"));
        reader = new Database(database.file);
        audit = new AuditLog(database);
        tokens = new TokenTable(database, reader);
        usage = new UsageTables(database);
        keys = new Keys(database, reader, audit, this::commit);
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

    public AuditLog audit() {
        return audit;
    }

    public UsageTables usage() {
        return usage;
    }

    public TokenTable tokens() {
        return tokens;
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
        commit(List.of(new ServerChange.PutSetting(setting)));
    }

    /** All that the service has stored with {@link ServerChange.PutRecord}. */
    public <T extends Record> List<T> records(String service, Class<T> type) throws IOException {
        List<T> records = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folderOf(service), "*.json")) {
            for (Path file : files) {
                PrivateFiles.read(file, type).ifPresent(records::add);
            }
        }
        return records;
    }

    /** Made if it is not there. */
    public Path folderOf(String service) {
        return PrivateFiles.folder(database.file.resolveSibling(DATA).resolve(service));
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
                PinTable.read(database),
                setting(Stored.SuccessionRow.class).orElse(Stored.SuccessionRow.NONE));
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
        commit(List.of(new ServerChange.AddChunk(draft, firstIndex, Json.bytes(Chunk.of(tasks)))));
    }

    /**
     * Says which draft a {@link Change.AddJob} with this key would mean, until {@link #withdraw}.
     *
     * @param last the tasks that are not stored yet; if few, they go with the job, which saves a commit
     * @return false if another draft is on offer under the key
     */
    public boolean offer(String key, long draft, int firstIndex, List<Task> last) {
        ServerChange.AddChunk chunk = new ServerChange.AddChunk(draft, firstIndex, Json.bytes(Chunk.of(last)));
        boolean large = chunk.tasks().length > LARGEST_OFFER_BYTES;
        if (large) {
            commit(List.of(chunk));
        }
        return offers.putIfAbsent(key, new Offer(draft, large ? List.of() : List.of(chunk))) == null;
    }

    public void withdraw(String key) {
        offers.remove(key);
    }

    /** Deletes a draft unless it has become a job. */
    public void discard(long draft) {
        commit(List.of(new ServerChange.DeleteDraft(draft)));
    }

    /** Deletes the drafts that a crash left. Call it before any is begun. */
    public void discardDrafts() {
        commit(database.query(
                "SELECT DISTINCT draft FROM chunks WHERE draft NOT IN (SELECT draft FROM submissions)",
                row -> new ServerChange.DeleteDraft(row.getLong(1))));
    }

    public void commit(List<Change> changes) {
        audit.transaction(() -> {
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
            usage.put(put.usage());
        } else if (change instanceof Change.AddUse add) {
            usage.add(add.key(), add.use());
        } else if (change instanceof Change.AddAudit add) {
            audit.add(add.entry());
        } else if (change instanceof Change.PutDomain put) {
            applyOwn(new ServerChange.PutSetting(put.domain()));
        } else if (change instanceof Change.PutSuccession put) {
            applyOwn(new ServerChange.PutSetting(put.succession()));
        } else if (change instanceof Change.PutNode put) {
            database.update("REPLACE INTO nodes VALUES (?, ?)", put.node().name(), put.node());
        } else if (change instanceof Change.DeleteNode delete) {
            database.update("DELETE FROM nodes WHERE name = ?", delete.name());
            keys.revokeNode(delete.name());
        } else if (change instanceof Change.PutUser put) {
            putUser(put.user());
        } else if (change instanceof Change.RenameUser rename) {
            renameUser(rename.name(), rename.alias());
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
            applyOwn(change);
        }
    }

    private void applyOwn(Change change) {
        if (change instanceof ServerChange.PutSetting put) {
            database.update(
                    "REPLACE INTO settings VALUES (?, ?)",
                    Json.nameOf(put.setting().getClass()),
                    put.setting());
        } else if (change instanceof ServerChange.AddCredential add) {
            keys.insert(add.key());
            if (add.key().kind() == Keys.Kind.USER) {
                tokens.putLogin(add.key());
            }
        } else if (change instanceof ServerChange.AddToken add) {
            keys.insert(new Keys.Key(
                    add.hash(), Keys.Kind.USER, add.token().user(), add.token().user()));
            tokens.put(add.hash(), add.token());
        } else if (change instanceof ServerChange.DeleteCredential delete) {
            database.update("DELETE FROM credentials WHERE hash = ?", delete.hash());
        } else if (change instanceof ServerChange.PutInvite put) {
            Keys.Key key = put.invite().key();
            database.update(
                    "REPLACE INTO invites VALUES (?, ?, ?, ?, ?, ?)",
                    key.hash(),
                    key.kind().name(),
                    key.name(),
                    key.issuer(),
                    put.invite().expires(),
                    put.invite().uses());
        } else if (change instanceof ServerChange.DeleteInvite delete) {
            database.update("DELETE FROM invites WHERE hash = ?", delete.hash());
        } else if (change instanceof ServerChange.AddChunk add) {
            database.update("INSERT INTO chunks VALUES (?, ?, ?)", add.draft(), add.firstIndex(), add.tasks());
        } else if (change instanceof ServerChange.DeleteDraft delete) {
            database.update(
                    "DELETE FROM chunks WHERE draft = ?1 AND NOT EXISTS (SELECT 1 FROM submissions WHERE draft = ?1)",
                    delete.draft());
        } else if (change instanceof ServerChange.PutRecord put) {
            replaceRecord(put.service(), put.name(), put.value());
        } else if (change instanceof ServerChange.DeleteRecord delete) {
            replaceRecord(delete.service(), delete.name(), null);
        } else {
            throw new IllegalStateException("no way to store " + change.getClass());
        }
    }

    private void replaceRecord(String service, String name, @Nullable Record value) {
        Path file = folderOf(service).resolve(name + ".json");
        try {
            if (value == null) {
                Files.deleteIfExists(file);
            } else {
                PrivateFiles.write(file, value);
            }
        } catch (IOException e) {
            throw new StoreException("cannot write " + file + ": " + e.getMessage(), false, e);
        }
    }

    private void putUser(Stored.UserRow user) {
        UserProfile profile = user.profile();
        database.update("REPLACE INTO users VALUES (?, ?)", profile.name(), user);
        if (user.removed()) {
            keys.revokeUser(profile.name(), "");
        } else if (!profile.admin()) {
            keys.deleteInvitesToOthers(profile.name());
        }
    }

    private void renameUser(String name, String alias) {
        // The core may have removed the user in this same commit, and then writes no row that says so under this name.
        keys.revokeUser(name, "");
        database.update("UPDATE credentials SET issuer = ? WHERE issuer = ?", alias, name);
        usage.renameUser(name, alias);
    }

    private void addJob(Change.AddJob add) {
        Offer offer = Objects.requireNonNull(offers.get(add.key()), "a job that was never offered");
        database.update("INSERT INTO submissions VALUES (?, ?, ?)", add.job(), offer.draft(), add.spec());
        offer.unstored().forEach(this::applyOwn);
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

    private record Offer(long draft, List<Change> unstored) {}
}
