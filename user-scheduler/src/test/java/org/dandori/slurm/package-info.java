/** Programs that add tasks or pass messages, with real processes. */
@NullMarked
package org.dandori.slurm;

import org.jspecify.annotations.NullMarked;
