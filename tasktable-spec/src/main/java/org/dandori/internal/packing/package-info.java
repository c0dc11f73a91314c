/** The compact form that the tasks of a large sweep have in memory, on the wire and in the store. */
@NullMarked
package org.dandori.internal.packing;

import org.jspecify.annotations.NullMarked;
