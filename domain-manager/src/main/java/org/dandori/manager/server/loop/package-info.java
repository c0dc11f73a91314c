/** Drives the core with real time and a real store, on one thread, and does slow work on another. */
@NullMarked
package org.dandori.manager.server.loop;

import org.jspecify.annotations.NullMarked;
