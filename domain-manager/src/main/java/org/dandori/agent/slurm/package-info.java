/** Runs the elements of jobs that were submitted in Slurm's terms. */
@NullMarked
package org.dandori.agent.slurm;

import org.jspecify.annotations.NullMarked;
