/** What the command, the manager and the agents agree on about a job that was submitted in Slurm's terms. */
@NullMarked
package org.dandori.internal.slurm;

import org.jspecify.annotations.NullMarked;
