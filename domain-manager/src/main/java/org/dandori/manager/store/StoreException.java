package org.dandori.manager.store;

import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/** The store cannot be read or written. The message names the file and what to do. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean lasting;

    StoreException(String message, boolean lasting, @Nullable Throwable cause) {
        super(message, cause);
        this.lasting = lasting;
    }

    static StoreException of(Path file, SQLException e) {
        SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(e.getErrorCode() & 0xff);
        if (code == SQLiteErrorCode.SQLITE_CORRUPT
                || code == SQLiteErrorCode.SQLITE_NOTADB
                || code == SQLiteErrorCode.SQLITE_ERROR) {
            return damaged(file, String.valueOf(e.getMessage()), e);
        }
        return new StoreException(
                code == SQLiteErrorCode.SQLITE_FULL
                        ? "the manager's disk is full (" + file + ")"
                        : "cannot use the manager's store " + file + ": " + e.getMessage(),
                false,
                e);
    }

    static StoreException damaged(Path file, String how, @Nullable Throwable cause) {
        return new StoreException(
                "the manager's store " + file + " is damaged (" + how
                        + "); bring back a backup with 'dandori domain restore FILE', or move its folder away to start afresh",
                true,
                cause);
    }

    /** Whether trying again is useless. */
    public boolean lasting() {
        return lasting;
    }
}
