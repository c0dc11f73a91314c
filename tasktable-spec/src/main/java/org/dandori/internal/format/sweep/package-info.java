/** Tables made from a command line. */
@NullMarked
package org.dandori.internal.format.sweep;

import org.jspecify.annotations.NullMarked;
