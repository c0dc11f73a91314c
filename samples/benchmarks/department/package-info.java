/** A simulated month of a department that shares one domain. */
@NullMarked
package benchmarks.department;

import org.jspecify.annotations.NullMarked;
