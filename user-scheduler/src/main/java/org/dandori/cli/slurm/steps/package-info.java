/** Runs the steps of {@code srun}: on this node as its own children, and on others through the manager. */
@NullMarked
package org.dandori.cli.slurm.steps;

import org.jspecify.annotations.NullMarked;
