/** The domain's nodes and users: agents' sessions, and what admins set. */
@NullMarked
package org.dandori.manager.core.members;

import org.jspecify.annotations.NullMarked;
