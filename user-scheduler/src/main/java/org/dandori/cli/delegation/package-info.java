/**
 * Lets the domain's process submit a lone command, since its code is warm and a new JVM's is not. The command can do
 * every step itself, and does so whenever the answer is late or missing. Start reading at {@code DelegatedRun}.
 */
@NullMarked
package org.dandori.cli.delegation;

import org.jspecify.annotations.NullMarked;
