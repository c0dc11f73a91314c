/** Adds and removes machines over SSH. */
@NullMarked
package org.dandori.remote.ssh;

import org.jspecify.annotations.NullMarked;
