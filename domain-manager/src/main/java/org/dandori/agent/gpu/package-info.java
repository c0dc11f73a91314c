/** Finds the node's GPUs, watches who uses them, and shows each run those that it was given. */
@NullMarked
package org.dandori.agent.gpu;

import org.jspecify.annotations.NullMarked;
