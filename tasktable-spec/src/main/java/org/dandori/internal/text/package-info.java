/** Text as people type and read it: sizes, times, names, words. Not public API. */
@NullMarked
package org.dandori.internal.text;

import org.jspecify.annotations.NullMarked;
