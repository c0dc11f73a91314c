/** Reads and writes task tables in every form they come in. Not public API. */
@NullMarked
package org.dandori.internal.reader;

import org.jspecify.annotations.NullMarked;
