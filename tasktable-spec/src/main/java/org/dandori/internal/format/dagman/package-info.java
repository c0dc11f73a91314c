/** HTCondor's DAGMan and submit files as tables. */
@NullMarked
package org.dandori.internal.format.dagman;

import org.jspecify.annotations.NullMarked;
