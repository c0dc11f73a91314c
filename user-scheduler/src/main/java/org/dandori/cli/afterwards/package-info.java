/** What a user asks once tasks have run: their results, where a file came from, and what can be thrown away. */
@NullMarked
package org.dandori.cli.afterwards;

import org.jspecify.annotations.NullMarked;
