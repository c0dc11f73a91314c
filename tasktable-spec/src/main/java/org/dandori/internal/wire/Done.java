package org.dandori.internal.wire;

/** The answer to a request that has nothing more to say. */
public record Done() {}
