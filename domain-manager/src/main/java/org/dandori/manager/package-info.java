/** Puts the manager's parts together. */
@NullMarked
package org.dandori.manager;

import org.jspecify.annotations.NullMarked;
