/** Reads what users write for Slurm: options, the headers of scripts, and their values. */
@NullMarked
package org.dandori.cli.slurm.options;

import org.jspecify.annotations.NullMarked;
