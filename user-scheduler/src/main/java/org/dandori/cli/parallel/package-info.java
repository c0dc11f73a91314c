/** GNU parallel's options for a job's output and its failures. */
@NullMarked
package org.dandori.cli.parallel;

import org.jspecify.annotations.NullMarked;
