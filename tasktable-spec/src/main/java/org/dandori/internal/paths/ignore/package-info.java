/** What a project's {@code .gitignore} files name. */
@NullMarked
package org.dandori.internal.paths.ignore;

import org.jspecify.annotations.NullMarked;
