/** The commands that look at a job and control it. */
@NullMarked
package org.dandori.cli.job;

import org.jspecify.annotations.NullMarked;
