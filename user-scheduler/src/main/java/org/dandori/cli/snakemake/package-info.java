/** Runs Snakemake's jobs on the domain, through its generic cluster mode. */
@NullMarked
package org.dandori.cli.snakemake;

import org.jspecify.annotations.NullMarked;
