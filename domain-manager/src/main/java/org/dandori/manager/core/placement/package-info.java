/** Who gets which node: shares, queues of claims, grants, reservations and evictions. */
@NullMarked
package org.dandori.manager.core.placement;

import org.jspecify.annotations.NullMarked;
