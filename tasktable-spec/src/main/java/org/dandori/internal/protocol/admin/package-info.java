/** Requests about the domain, its users and its manager. */
@NullMarked
package org.dandori.internal.protocol.admin;

import org.jspecify.annotations.NullMarked;
