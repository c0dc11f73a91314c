/** Listens, accepts connections, and carries their messages to the routes and the core. */
@NullMarked
package org.dandori.manager.server.transport;

import org.jspecify.annotations.NullMarked;
