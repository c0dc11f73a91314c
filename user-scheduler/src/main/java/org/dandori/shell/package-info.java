/** The shell: what is typed runs on the domain. */
@NullMarked
package org.dandori.shell;

import org.jspecify.annotations.NullMarked;
