/** Reads the text of sh and bash: its statements, and what it takes to run them. */
@NullMarked
package org.dandori.internal.shell;

import org.jspecify.annotations.NullMarked;
