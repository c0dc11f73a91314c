/** Runs tasks in their images, through Apptainer or Podman, without root. Start at {@code Containers}. */
@NullMarked
package org.dandori.agent.container;

import org.jspecify.annotations.NullMarked;
