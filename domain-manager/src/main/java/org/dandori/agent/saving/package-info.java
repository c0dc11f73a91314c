/** Checkpoint folders and CRIU images: making, packing and restoring them. */
@NullMarked
package org.dandori.agent.saving;

import org.jspecify.annotations.NullMarked;
