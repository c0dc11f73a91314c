/** Gets another build of the agent, tries it, runs it in this process, and goes back if it does not join. */
@NullMarked
package org.dandori.agent.upgrade;

import org.jspecify.annotations.NullMarked;
