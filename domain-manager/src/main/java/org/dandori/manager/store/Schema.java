package org.dandori.manager.store;

import java.util.List;

/** The tables. A store's version is the number of steps that it has been through. */
final class Schema {
    /** "Dand", in the file's header. */
    private static final int APPLICATION_ID = 0x44616e64;

    /** A released step never changes; a change is a further step. Blobs are the JSON of the core's rows. */
    static final List<String> STEPS = List.of("""
            CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;
            CREATE TABLE users (name TEXT PRIMARY KEY, body BLOB NOT NULL) WITHOUT ROWID;
            CREATE TABLE nodes (name TEXT PRIMARY KEY, body BLOB NOT NULL) WITHOUT ROWID;
            CREATE TABLE usage (user TEXT, hour INTEGER, body BLOB NOT NULL, PRIMARY KEY (user, hour)) WITHOUT ROWID;
            CREATE TABLE submissions (job TEXT PRIMARY KEY, draft INTEGER NOT NULL, spec BLOB NOT NULL);
            CREATE TABLE chunks (draft INTEGER, first INTEGER, tasks BLOB NOT NULL, PRIMARY KEY (draft, first));
            CREATE TABLE jobs (job TEXT PRIMARY KEY, body BLOB NOT NULL) WITHOUT ROWID;
            CREATE TABLE tasks (job TEXT, place INTEGER, body BLOB NOT NULL, PRIMARY KEY (job, place)) WITHOUT ROWID;
            CREATE TABLE files (job TEXT, path TEXT, body BLOB NOT NULL, PRIMARY KEY (job, path)) WITHOUT ROWID;
            CREATE TABLE credentials (hash TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, issuer TEXT NOT NULL) WITHOUT ROWID;
            CREATE INDEX credentials_by_name ON credentials (kind, name);
            CREATE TABLE invites (hash TEXT PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, issuer TEXT NOT NULL,
                                  expires REAL NOT NULL, uses INTEGER NOT NULL) WITHOUT ROWID;
            """);

    /** An earlier release can do without these, so they raise no version and it can still open the store. */
    private static final String OPTIONAL_TABLES = """
            CREATE TABLE IF NOT EXISTS pins (job TEXT, purpose TEXT, owner TEXT, version TEXT, digest TEXT,
                PRIMARY KEY (job, purpose, owner, version, digest)) WITHOUT ROWID;
            CREATE TABLE IF NOT EXISTS audit (number INTEGER PRIMARY KEY, time REAL NOT NULL, who TEXT NOT NULL,
                action TEXT NOT NULL, subject TEXT NOT NULL, body BLOB NOT NULL);
            CREATE INDEX IF NOT EXISTS audit_by_who ON audit (who);
            CREATE INDEX IF NOT EXISTS audit_by_action ON audit (action);
            CREATE INDEX IF NOT EXISTS audit_by_subject ON audit (subject);
            CREATE TABLE IF NOT EXISTS usage_details (hour INTEGER, job INTEGER, node TEXT, user TEXT, team TEXT, cpu REAL,
                weighted REAL, gpu REAL, attempts INTEGER, yielded REAL, frozen REAL, lost REAL,
                PRIMARY KEY (hour, job, node, user, team)) WITHOUT ROWID;
            CREATE TABLE IF NOT EXISTS usage_job_names (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
            CREATE TABLE IF NOT EXISTS tokens (number INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, label TEXT NOT NULL,
                login INTEGER NOT NULL, read_only INTEGER NOT NULL, created REAL NOT NULL, expires REAL NOT NULL,
                used REAL NOT NULL);
            INSERT INTO tokens SELECT NULL, hash, '', 1, 0, 0, 0, 0 FROM credentials
                WHERE kind = 'USER' AND hash NOT IN (SELECT hash FROM tokens);
            """;

    private Schema() {}

    static void migrate(Database database, List<String> steps) {
        int version = (int) database.number("PRAGMA user_version");
        boolean blank = version == 0 && database.number("SELECT count(*) FROM sqlite_schema") == 0;
        if (!blank && (version < 1 || database.number("PRAGMA application_id") != APPLICATION_ID)) {
            throw StoreException.damaged(database.file, "it is some other program's database", null);
        }
        if (version > steps.size()) {
            throw new StoreException(
                    "the manager's store " + database.file + " was written by a newer Dandori (format " + version
                            + "; this one reads up to " + steps.size() + "); upgrade Dandori",
                    true,
                    null);
        }
        database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 16777216");
        if (version < steps.size()) {
            database.transaction(() -> {
                steps.subList(version, steps.size()).forEach(database::script);
                database.script(
                        "PRAGMA application_id = " + APPLICATION_ID + "; PRAGMA user_version = " + steps.size());
                return version;
            });
        }
        database.script(OPTIONAL_TABLES);
    }
}
