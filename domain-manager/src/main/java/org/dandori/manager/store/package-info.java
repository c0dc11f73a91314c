/** What outlives the manager, in SQLite. */
@NullMarked
package org.dandori.manager.store;

import org.jspecify.annotations.NullMarked;
