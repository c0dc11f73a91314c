/** The manager's side of the {@code ring} policy. */
@NullMarked
package org.dandori.manager.core.ring;

import org.jspecify.annotations.NullMarked;
