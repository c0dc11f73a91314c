/** Finds the cgroups that an agent may use, and tries out what they can enforce. */
@NullMarked
package org.dandori.agent.cgroup;

import org.jspecify.annotations.NullMarked;
