/** The commands that move a domain, restore it, and follow it. */
@NullMarked
package org.dandori.cli.succession;

import org.jspecify.annotations.NullMarked;
