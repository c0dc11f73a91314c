/** What both ends of a task's terminal and of its forwarded ports need. */
@NullMarked
package org.dandori.internal.terminal;

import org.jspecify.annotations.NullMarked;
