/** Paths and patterns of paths. */
@NullMarked
package org.dandori.internal.paths;

import org.jspecify.annotations.NullMarked;
