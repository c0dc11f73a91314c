/** Decides when the node yields to the person whose machine it is. */
@NullMarked
package org.dandori.agent.owner;

import org.jspecify.annotations.NullMarked;
