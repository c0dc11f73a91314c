/** Run times learned from finished tasks, and bandwidths from measurements. */
@NullMarked
package org.dandori.estimates;

import org.jspecify.annotations.NullMarked;
