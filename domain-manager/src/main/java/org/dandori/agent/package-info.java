/** The agent: one on each node. It dials the manager, and runs what it is granted. */
@NullMarked
package org.dandori.agent;

import org.jspecify.annotations.NullMarked;
