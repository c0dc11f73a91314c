/** The handlers of the manager's own requests. */
@NullMarked
package org.dandori.manager.server.routes;

import org.jspecify.annotations.NullMarked;
