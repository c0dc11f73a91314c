/** The command that compares policies in virtual time. */
@NullMarked
package org.dandori.cli.simulate;

import org.jspecify.annotations.NullMarked;
