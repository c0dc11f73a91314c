/** Searches for short schedules, bounds on them, and the domains and workflows that they are tried on. */
@NullMarked
package org.dandori.planning;

import org.jspecify.annotations.NullMarked;
