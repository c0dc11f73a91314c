/** What is said of a node. */
@NullMarked
package org.dandori.internal.protocol.node;

import org.jspecify.annotations.NullMarked;
