/** Asks graphical sessions whether someone is using them, with no rights beyond the agent's own account's. */
@NullMarked
package org.dandori.agent.owner.desktop;

import org.jspecify.annotations.NullMarked;
