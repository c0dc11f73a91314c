package org.dandori.manager.store;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.dandori.internal.json.Json;
import org.dandori.internal.json.MalformedException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** One SQLite connection, which threads take in turn. */
final class Database implements AutoCloseable {
    final Path file;

    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();
    /** Fair, so that a large submission's chunks let the core's commits in between them. */
    private final ReentrantLock lock = new ReentrantLock(true);

    Database(Path file) {
        this.file = file;
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(10_000);
        config.setGetGeneratedKeys(false);
        // In kibibytes. Tasks start in their policy's order, so commits touch pages all over their table.
        config.setCacheSize(-32 * 1024);
        try {
            connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        } catch (SQLException e) {
            throw StoreException.of(file, e);
        }
    }

    boolean inTransaction() {
        return lock.isHeldByCurrentThread();
    }

    /** All of the work or, if it throws, none. Inside another transaction it is a part of that one. */
    <T> T transaction(Supplier<T> work) {
        if (inTransaction()) {
            return work.get();
        }
        lock.lock();
        try {
            update("BEGIN");
            try {
                T result = work.get();
                update("COMMIT");
                return result;
            } catch (RuntimeException | Error e) {
                try {
                    script("ROLLBACK");
                } catch (StoreException already) {
                    // SQLite rolls back by itself on a full disk.
                    e.addSuppressed(already);
                }
                throw e;
            }
        } finally {
            lock.unlock();
        }
    }

    void script(String sql) {
        lock.lock();
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        } catch (SQLException e) {
            throw StoreException.of(file, e);
        } finally {
            lock.unlock();
        }
    }

    /** Gives the number of rows changed. */
    int update(String sql, Object... arguments) {
        lock.lock();
        try {
            return bind(sql, arguments).executeUpdate();
        } catch (SQLException e) {
            throw failed(sql, e);
        } finally {
            lock.unlock();
        }
    }

    <T> List<T> query(String sql, Row<T> row, Object... arguments) {
        lock.lock();
        try (ResultSet rows = bind(sql, arguments).executeQuery()) {
            List<T> values = new ArrayList<>();
            while (rows.next()) {
                values.add(row.read(rows));
            }
            return values;
        } catch (SQLException e) {
            throw failed(sql, e);
        } catch (MalformedException e) {
            throw StoreException.damaged(file, "a row cannot be read: " + e.getMessage(), e);
        } finally {
            lock.unlock();
        }
    }

    /** The rows of one column of JSON. */
    <T> List<T> records(Class<T> type, String sql, Object... arguments) {
        return query(sql, row -> Json.read(row.getBytes(1), type), arguments);
    }

    long number(String sql, Object... arguments) {
        return query(sql, row -> row.getLong(1), arguments).get(0);
    }

    private PreparedStatement bind(String sql, Object[] arguments) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i] instanceof Record record ? Json.bytes(record) : arguments[i]);
        }
        return statement;
    }

    /** The driver may have finalized a statement that failed, so it is prepared again next time. */
    private RuntimeException failed(String sql, SQLException e) {
        PreparedStatement statement = prepared.remove(sql);
        try {
            if (statement != null) {
                statement.close();
            }
        } catch (SQLException again) {
            e.addSuppressed(again);
        }
        if ((e.getErrorCode() & 0xff) == SQLiteErrorCode.SQLITE_CONSTRAINT.code) {
            return new IllegalStateException("a change contradicts the store: " + sql, e);
        }
        return StoreException.of(file, e);
    }

    @Override
    public void close() {
        lock.lock();
        try {
            prepared.clear();
            connection.close();
        } catch (SQLException e) {
            throw StoreException.of(file, e);
        } finally {
            lock.unlock();
        }
    }

    interface Row<T> {
        T read(ResultSet row) throws SQLException, MalformedException;
    }
}
