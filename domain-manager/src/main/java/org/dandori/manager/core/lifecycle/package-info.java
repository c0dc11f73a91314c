/** Jobs, tasks and attempts from start to end. It tells the other parts through hooks, and knows none of them. */
@NullMarked
package org.dandori.manager.core.lifecycle;

import org.jspecify.annotations.NullMarked;
