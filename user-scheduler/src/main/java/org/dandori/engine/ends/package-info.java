/** Carries out {@code --on-end} on the submitter's own machine, and under their own account. */
@NullMarked
package org.dandori.engine.ends;

import org.jspecify.annotations.NullMarked;
