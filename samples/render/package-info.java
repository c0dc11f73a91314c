/** A picture rendered in tiles of very unequal cost. It needs only the JDK: its table compiles it, less this file. */
@NullMarked
package render;

import org.jspecify.annotations.NullMarked;
