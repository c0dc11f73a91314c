/** Counts the words of texts that lie on many machines. */
@NullMarked
package wordcount;

import org.jspecify.annotations.NullMarked;
