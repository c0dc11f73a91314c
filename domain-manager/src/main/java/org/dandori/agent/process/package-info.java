/** Starts process trees, and freezes, limits, measures and ends them. Knows nothing of tasks or the manager. */
@NullMarked
package org.dandori.agent.process;

import org.jspecify.annotations.NullMarked;
