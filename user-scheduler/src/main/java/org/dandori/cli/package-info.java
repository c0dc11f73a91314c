/** The command line: what every command shares. Not public API. */
@NullMarked
package org.dandori.cli;

import org.jspecify.annotations.NullMarked;
