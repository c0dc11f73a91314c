/** The messages between the manager and an agent. */
@NullMarked
package org.dandori.internal.protocol.agent;

import org.jspecify.annotations.NullMarked;
