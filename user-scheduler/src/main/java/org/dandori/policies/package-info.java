/** The built-in policies. */
@NullMarked
package org.dandori.policies;

import org.jspecify.annotations.NullMarked;
