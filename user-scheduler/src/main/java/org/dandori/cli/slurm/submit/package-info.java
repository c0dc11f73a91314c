/** Translates Slurm's options into a job and its tasks. */
@NullMarked
package org.dandori.cli.slurm.submit;

import org.jspecify.annotations.NullMarked;
