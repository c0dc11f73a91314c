/** Copies this program to another machine and keeps it running there. */
@NullMarked
package org.dandori.ssh.install;

import org.jspecify.annotations.NullMarked;
