/** The commands that start a job and wait for it. */
@NullMarked
package org.dandori.cli.run;

import org.jspecify.annotations.NullMarked;
