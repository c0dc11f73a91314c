/** Outputs in a job's folder: their records, setting them aside, and delivering them. */
@NullMarked
package org.dandori.internal.folder.outputs;

import org.jspecify.annotations.NullMarked;
