/** Tasks that add tasks to their job, and wait for them. */
@NullMarked
package org.dandori.manager.core.spawn;

import org.jspecify.annotations.NullMarked;
