/** How a domain passes from one manager to the next, by a move or by a restore. */
@NullMarked
package org.dandori.manager.server.succession;

import org.jspecify.annotations.NullMarked;
