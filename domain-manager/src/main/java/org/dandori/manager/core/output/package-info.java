/** What comes out of the core: changes to store, effects to carry out, and the rows that changes carry. */
@NullMarked
package org.dandori.manager.core.output;

import org.jspecify.annotations.NullMarked;
