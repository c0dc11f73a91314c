/** Borrows nodes from a Slurm cluster. */
@NullMarked
package org.dandori.remote.slurm;

import org.jspecify.annotations.NullMarked;
