/** Starts and stops Dandori's processes. Not public API. */
@NullMarked
package org.dandori.startup;

import org.jspecify.annotations.NullMarked;
