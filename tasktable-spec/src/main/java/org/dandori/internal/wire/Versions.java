package org.dandori.internal.wire;

import java.util.Objects;

/** What this build says of itself in a handshake. */
public final class Versions {
    /** Raised only by a change that an older peer would misread; new fields do not raise it. */
    public static final int PROTOCOL = 1;

    public static final String PRODUCT =
            Objects.requireNonNullElse(Versions.class.getPackage().getImplementationVersion(), "development");

    private Versions() {}
}
