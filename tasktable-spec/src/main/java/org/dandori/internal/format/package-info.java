/** Reads and writes task tables. Each format has a package below this one. */
@NullMarked
package org.dandori.internal.format;

import org.jspecify.annotations.NullMarked;
