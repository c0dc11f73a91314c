/** What parallel programs need of their node: a way to their job, their peers, and Open MPI. */
@NullMarked
package org.dandori.agent.parallel;

import org.jspecify.annotations.NullMarked;
