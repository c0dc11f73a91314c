/** How Slurm's commands reach the manager, and how they fail. */
@NullMarked
package org.dandori.cli.slurm.client;

import org.jspecify.annotations.NullMarked;
