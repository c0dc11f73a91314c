/** Commands that work on other machines, over SSH or through Slurm. */
@NullMarked
package org.dandori.cli.remote;

import org.jspecify.annotations.NullMarked;
