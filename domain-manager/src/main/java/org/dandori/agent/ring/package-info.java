/** A node's part in the {@code ring} policy. The simulator drives the same {@link org.dandori.agent.ring.RingNode}. */
@NullMarked
package org.dandori.agent.ring;

import org.jspecify.annotations.NullMarked;
