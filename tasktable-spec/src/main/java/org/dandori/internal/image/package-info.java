/** What a task's {@code image} names, which runtimes can run it, and what a task inside it has of its node. */
@NullMarked
package org.dandori.internal.image;

import org.jspecify.annotations.NullMarked;
