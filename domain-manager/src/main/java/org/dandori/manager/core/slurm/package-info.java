/** What jobs that were submitted in Slurm's terms need beyond others: their numbers, conditions, steps and listings. */
@NullMarked
package org.dandori.manager.core.slurm;

import org.jspecify.annotations.NullMarked;
