/** How a user reaches a task's terminal and ports through the manager, and what travels on a terminal's channel. */
@NullMarked
package org.dandori.internal.protocol.terminal;

import org.jspecify.annotations.NullMarked;
