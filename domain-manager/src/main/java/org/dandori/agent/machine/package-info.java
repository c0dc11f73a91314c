/** Measures the node: what it has, how fast it is, and how busy. */
@NullMarked
package org.dandori.agent.machine;

import org.jspecify.annotations.NullMarked;
