/** Puts Dandori's processes where systemd lets them outlast a logout and give way to a machine's owner. */
@NullMarked
package org.dandori.agent.systemd;

import org.jspecify.annotations.NullMarked;
