/** Slurm's commands, as a thin translation onto jobs and tasks. */
@NullMarked
package org.dandori.cli.slurm;

import org.jspecify.annotations.NullMarked;
