/** How the parts talk: JSON lines over a Unix socket or pinned TLS, and the handshake. Not public API. */
@NullMarked
package org.dandori.internal.wire;

import org.jspecify.annotations.NullMarked;
