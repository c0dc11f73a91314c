/** Borrows nodes from a Slurm cluster while tasks wait. */
@NullMarked
package org.dandori.ssh.slurm;

import org.jspecify.annotations.NullMarked;
