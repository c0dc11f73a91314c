/**
 * The messages between commands, schedulers, the manager and agents. Not public Java API, but their JSON is: add
 * fields and messages, and rename none.
 *
 * <p>Sizes are bytes and lengths of time are seconds. A point in time is always on the manager's clock, in seconds
 * since 1970. Empty text and 0 mean "none" unless a field says otherwise. A <em>run</em> is one process tree on one
 * node, numbered across the whole domain; an attempt has one run for each rank.
 */
@NullMarked
package org.dandori.internal.protocol;

import org.jspecify.annotations.NullMarked;
