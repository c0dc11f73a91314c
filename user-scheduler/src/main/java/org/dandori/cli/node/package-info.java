/** The commands about nodes. */
@NullMarked
package org.dandori.cli.node;

import org.jspecify.annotations.NullMarked;
