/** Schedulers' sessions, their leases on jobs, and the checking of their plans. */
@NullMarked
package org.dandori.manager.core.claims;

import org.jspecify.annotations.NullMarked;
