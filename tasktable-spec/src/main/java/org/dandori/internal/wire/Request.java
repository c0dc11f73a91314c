package org.dandori.internal.wire;

/** A message that is answered by one {@code R} or a {@link Refusal}. */
public interface Request<R> {}
