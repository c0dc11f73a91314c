/** Where an account keeps its state, and how it keeps it private. Not public API. */
@NullMarked
package org.dandori.internal.home;

import org.jspecify.annotations.NullMarked;
