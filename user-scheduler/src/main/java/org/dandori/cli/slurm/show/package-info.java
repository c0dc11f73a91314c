/** Prints jobs and nodes in the formats of Slurm's commands. */
@NullMarked
package org.dandori.cli.slurm.show;

import org.jspecify.annotations.NullMarked;
