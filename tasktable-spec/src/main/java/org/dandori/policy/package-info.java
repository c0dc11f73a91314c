/** What a scheduling policy sees and answers. Public API; start at {@link org.dandori.policy.Policy}. */
@NullMarked
package org.dandori.policy;

import org.jspecify.annotations.NullMarked;
