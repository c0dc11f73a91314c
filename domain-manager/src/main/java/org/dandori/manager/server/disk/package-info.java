/** The manager's folder, and the room on the disk that holds it. */
@NullMarked
package org.dandori.manager.server.disk;

import org.jspecify.annotations.NullMarked;
