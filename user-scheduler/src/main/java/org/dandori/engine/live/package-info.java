/** The threads, clock, connection and files around the engine. */
@NullMarked
package org.dandori.engine.live;

import org.jspecify.annotations.NullMarked;
