/** The commands that start, follow and control jobs. Not public API. */
@NullMarked
package org.dandori.cli.job;

import org.jspecify.annotations.NullMarked;
