/** What a task's text names: the files, variables and programs that its result can depend on. */
@NullMarked
package org.dandori.internal.names;

import org.jspecify.annotations.NullMarked;
