/** The commands that describe Dandori itself, and the manual pages. */
@NullMarked
package org.dandori.cli.help;

import org.jspecify.annotations.NullMarked;
