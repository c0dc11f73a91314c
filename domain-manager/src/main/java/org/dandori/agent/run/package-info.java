/** The runs that a node holds, each from its grant to its exit. */
@NullMarked
package org.dandori.agent.run;

import org.jspecify.annotations.NullMarked;
