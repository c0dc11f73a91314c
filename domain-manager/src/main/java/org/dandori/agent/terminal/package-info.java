/** Tasks' terminals on their node, and the channels by which their users reach those and the tasks' ports. */
@NullMarked
package org.dandori.agent.terminal;

import org.jspecify.annotations.NullMarked;
