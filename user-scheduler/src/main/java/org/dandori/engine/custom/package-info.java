/** Policies of a user's own, each in a child process that can be killed. */
@NullMarked
package org.dandori.engine.custom;

import org.jspecify.annotations.NullMarked;
