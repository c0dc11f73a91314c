/** The limits that an admin sets on what running tasks do: how long they run, and the memory that they really take. */
@NullMarked
package org.dandori.manager.core.limits;

import org.jspecify.annotations.NullMarked;
