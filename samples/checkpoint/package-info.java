/** A long count that saves its place when asked, so that it can move between nodes. It needs only the JDK. */
@NullMarked
package checkpoint;

import org.jspecify.annotations.NullMarked;
