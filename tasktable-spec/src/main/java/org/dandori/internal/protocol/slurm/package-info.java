/** The requests behind Slurm's commands, and what they say of jobs. */
@NullMarked
package org.dandori.internal.protocol.slurm;

import org.jspecify.annotations.NullMarked;
