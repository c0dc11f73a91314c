package org.dandori.manager.store;

import org.dandori.internal.protocol.admin.TokenRequest;
import org.dandori.manager.core.output.Change;

/**
 * What is stored besides the core's own state. The thread that wants one commits it, so that the core never waits for
 * a large table to be encoded, nor a handshake for the core.
 */
public sealed interface ServerChange extends Change.OfDriver {
    /** The one record of its type, whose name is part of the format. */
    record PutSetting(Record setting) implements ServerChange {}

    /** Keyed by its hash. */
    record AddCredential(Keys.Key key) implements ServerChange {}

    /** A credential of a user's, with its number and its limits. */
    record AddToken(String hash, TokenRequest.Token token) implements ServerChange {}

    /** Whoever holds it is a stranger from now on. */
    record DeleteCredential(String hash) implements ServerChange {}

    /** Keyed by its hash. */
    record PutInvite(Keys.Invitation invite) implements ServerChange {}

    /** The credentials that it has given stay. */
    record DeleteInvite(String hash) implements ServerChange {}

    /** Some of a draft's tasks, encoded already. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    record AddChunk(long draft, int firstIndex, byte[] tasks) implements ServerChange {}

    /** Unless it has become a job. */
    record DeleteDraft(long draft) implements ServerChange {}

    /**
     * A machine, a Slurm pool or the like. Each is a file in its service's folder, where the first release looks for it,
     * so it is written whole or not at all, but is not undone if a later change of the same commit fails.
     */
    record PutRecord(String service, String name, Record value) implements ServerChange {}

    /** See {@link PutRecord}. */
    record DeleteRecord(String service, String name) implements ServerChange {}
}
