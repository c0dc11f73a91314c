/** What goes into the core: events, who caused them, and the store's contents at a start. */
@NullMarked
package org.dandori.manager.core.input;

import org.jspecify.annotations.NullMarked;
