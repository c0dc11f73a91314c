/** The user scheduler without its I/O: views go in and plans come out, live and in the simulator alike. */
@NullMarked
package org.dandori.engine;

import org.jspecify.annotations.NullMarked;
