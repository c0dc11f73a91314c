/** A real manager under a whole campus of light agents. */
@NullMarked
package benchmarks.campus;

import org.jspecify.annotations.NullMarked;
