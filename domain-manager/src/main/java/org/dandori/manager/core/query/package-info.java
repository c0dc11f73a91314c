/** Answers {@code status}, {@code why} and the like. It changes nothing that is stored. */
@NullMarked
package org.dandori.manager.core.query;

import org.jspecify.annotations.NullMarked;
