/** How a task's command is meant to be run: which shell its text needs, and what its process inherits. */
@NullMarked
package org.dandori.internal.command;

import org.jspecify.annotations.NullMarked;
