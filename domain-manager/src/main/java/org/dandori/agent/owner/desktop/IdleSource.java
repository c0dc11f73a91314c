package org.dandori.agent.owner.desktop;

import java.io.Closeable;
import java.io.IOException;

/** A desktop that knows when it was last used. */
interface IdleSource extends Closeable {
    /** Milliseconds since the last input; {@link Long#MAX_VALUE} if it knows of none. Throws once the desktop has gone. */
    long idleMillis() throws IOException;

    /** The kind of desktop, for people. */
    String name();
}
