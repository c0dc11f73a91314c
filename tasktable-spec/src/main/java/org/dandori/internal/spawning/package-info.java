/** A running task's side of adding tasks to its job. */
@NullMarked
package org.dandori.internal.spawning;

import org.jspecify.annotations.NullMarked;
