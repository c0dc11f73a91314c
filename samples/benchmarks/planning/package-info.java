/** Measures the policies against published schedules and each other. Start it with the script {@code run}. */
@NullMarked
package benchmarks.planning;

import org.jspecify.annotations.NullMarked;
