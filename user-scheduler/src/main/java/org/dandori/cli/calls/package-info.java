/** The command that stands between a program's function calls, such as those of the Python package, and the domain. */
@NullMarked
package org.dandori.cli.calls;

import org.jspecify.annotations.NullMarked;
