/** A user's file as it was typed, before anything in it has a meaning. */
@NullMarked
package org.dandori.internal.format.value;

import org.jspecify.annotations.NullMarked;
