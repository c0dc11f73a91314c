/** Logs in to a machine as {@code ssh} would, and runs scripts there. */
@NullMarked
package org.dandori.ssh.login;

import org.jspecify.annotations.NullMarked;
