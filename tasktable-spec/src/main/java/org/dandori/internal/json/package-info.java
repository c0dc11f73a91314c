/** Records as JSON under their released names, for the wire and the store. */
@NullMarked
package org.dandori.internal.json;

import org.jspecify.annotations.NullMarked;
