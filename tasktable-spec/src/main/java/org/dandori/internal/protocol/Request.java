package org.dandori.internal.protocol;

/** A record that a client sends, answered by an {@code R} or a {@link Refusal}. */
public interface Request<R> {
    /**
     * A request that changes nothing and gives away no secret. Any other is refused to a read-only token, and goes into
     * the audit log if it administers the domain.
     */
    interface Reading {}

    /** A request whose answer is followed by a stream of bytes. */
    interface Download<R> extends Request<R> {}

    /** A request that, once the manager has agreed, is followed by a stream of bytes and then answered. */
    interface Upload<R> extends Request<R> {}

    /** A request after whose answer the connection carries something else, until it closes. */
    interface Channel<R> extends Request<R> {}
}
