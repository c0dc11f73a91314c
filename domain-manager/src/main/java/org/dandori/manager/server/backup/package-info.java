/** The archive of a domain, and taking one on a schedule. */
@NullMarked
package org.dandori.manager.server.backup;

import org.jspecify.annotations.NullMarked;
