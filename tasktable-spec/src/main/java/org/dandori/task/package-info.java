/** For programs that run as tasks, and add tasks of their own. Public API. */
@NullMarked
package org.dandori.task;

import org.jspecify.annotations.NullMarked;
