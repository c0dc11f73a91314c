/** The task table: what a program says about its tasks. Public API. */
@NullMarked
package org.dandori.table;

import org.jspecify.annotations.NullMarked;
