package org.dandori.manager.server.service;

import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.Durations;
import org.dandori.manager.server.loop.SteadyClock;
import org.dandori.manager.store.TokenTable;

/**
 * What a caller's credential allows, beside what the caller may do.
 *
 * @param hash of the credential that it rests on; for a task, its node's
 * @param title what the audit log calls it; empty for a node's or a task's
 * @param expires 0 for never
 */
public record Permit(String hash, String title, boolean readOnly, double expires) {
    public static Permit unlimited(String hash, String title) {
        return new Permit(hash, title, false, 0);
    }

    public static Permit of(TokenTable.Held held) {
        return new Permit(
                held.hash(),
                held.token().title(),
                held.token().readOnly(),
                held.token().expires());
    }

    public Permit titled(String other) {
        return new Permit(hash, other, readOnly, expires);
    }

    public boolean hasExpired() {
        return expires > 0 && SteadyClock.wallSeconds() >= expires;
    }

    public void requireUnexpired() {
        if (hasExpired()) {
            throw new RefusedException(
                    Code.UNAUTHENTICATED,
                    "this token expired " + Durations.format(SteadyClock.wallSeconds() - expires)
                            + " ago; 'dandori token' makes a new one");
        }
    }

    public void requireWriting() {
        if (readOnly) {
            throw new RefusedException(Code.FORBIDDEN, "this token is read-only");
        }
    }

    /** Before its user is given another credential, which would be a way around the expiry. */
    public void requireLasting() {
        if (expires > 0) {
            throw new RefusedException(
                    Code.FORBIDDEN, "a token that expires cannot give its user another token or an invite");
        }
    }
}
