/** Puts Dandori on another machine and keeps it running there. */
@NullMarked
package org.dandori.remote.install;

import org.jspecify.annotations.NullMarked;
