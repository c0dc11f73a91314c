/**
 * The manager's state machine. It has no threads, clocks or I/O: events go into {@link
 * org.dandori.manager.core.Domain}, and changes and effects come out. The server and the simulator both drive it.
 */
@NullMarked
package org.dandori.manager.core;

import org.jspecify.annotations.NullMarked;
