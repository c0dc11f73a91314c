/** Helpers for policies that plan ahead; the built-in ones use them too. Public API. */
@NullMarked
package org.dandori.policy.plan;

import org.jspecify.annotations.NullMarked;
