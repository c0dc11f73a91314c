/** The user's end of a task's terminal and of its forwarded ports. Start reading at {@code Attachment}. */
@NullMarked
package org.dandori.cli.terminal;

import org.jspecify.annotations.NullMarked;
