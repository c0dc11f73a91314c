/** How text looks on a terminal. */
@NullMarked
package org.dandori.cli.output;

import org.jspecify.annotations.NullMarked;
