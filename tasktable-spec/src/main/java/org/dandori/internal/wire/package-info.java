/** Connections and how messages travel on them. Not public API. */
@NullMarked
package org.dandori.internal.wire;

import org.jspecify.annotations.NullMarked;
