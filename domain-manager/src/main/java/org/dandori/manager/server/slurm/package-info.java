/** Serves Slurm's commands: submissions, and the way between srun and the nodes of its step. */
@NullMarked
package org.dandori.manager.server.slurm;

import org.jspecify.annotations.NullMarked;
