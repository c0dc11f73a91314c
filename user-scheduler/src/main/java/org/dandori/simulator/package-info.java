/** Drives the manager's real core and the real policies on a virtual clock. */
@NullMarked
package org.dandori.simulator;

import org.jspecify.annotations.NullMarked;
