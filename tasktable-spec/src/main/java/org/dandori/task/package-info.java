/** For programs that run as tasks, and add tasks of their own. */
@NullMarked
package org.dandori.task;

import org.jspecify.annotations.NullMarked;
