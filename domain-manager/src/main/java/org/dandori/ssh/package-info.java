/** Puts agents and managers on other machines over SSH, and keeps their tunnels alive. */
@NullMarked
package org.dandori.ssh;

import org.jspecify.annotations.NullMarked;
