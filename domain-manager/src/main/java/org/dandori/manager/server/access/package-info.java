/** Finds out who is calling, from tokens and invites. */
@NullMarked
package org.dandori.manager.server.access;

import org.jspecify.annotations.NullMarked;
