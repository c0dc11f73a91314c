/** The tasks' output, in files on the node. */
@NullMarked
package org.dandori.agent.logs;

import org.jspecify.annotations.NullMarked;
