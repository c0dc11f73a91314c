/** The entries that the core's parts share. They know no part, and each marks its own row when it changes. */
@NullMarked
package org.dandori.manager.core.state;

import org.jspecify.annotations.NullMarked;
