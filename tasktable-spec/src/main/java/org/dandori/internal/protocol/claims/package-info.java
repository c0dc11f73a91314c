/** The messages between the manager and a user scheduler. */
@NullMarked
package org.dandori.internal.protocol.claims;

import org.jspecify.annotations.NullMarked;
