/** Measures the policies in the simulator. Start it with the script {@code run}. */
@NullMarked
package benchmarks.simulation;

import org.jspecify.annotations.NullMarked;
