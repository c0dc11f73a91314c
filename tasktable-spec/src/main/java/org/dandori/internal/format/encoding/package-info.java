/** The form in which tasks travel and are stored. */
@NullMarked
package org.dandori.internal.format.encoding;

import org.jspecify.annotations.NullMarked;
