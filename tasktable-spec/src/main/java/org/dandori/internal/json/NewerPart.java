package org.dandori.internal.json;

/** A part of a request that an older manager would ignore, and so do something else than was asked. */
public interface NewerPart {
    /** What the manager must be able to do. */
    Ability ability();

    /** The options that ask for it, as users type them. */
    String options();
}
