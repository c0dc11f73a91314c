/** What an agent writes down for the build that takes its place in the same process. */
@NullMarked
package org.dandori.agent.handover;

import org.jspecify.annotations.NullMarked;
