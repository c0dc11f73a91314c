/** Checks who may ask what, and carries out submissions and what users do to their jobs. */
@NullMarked
package org.dandori.manager.core.requests;

import org.jspecify.annotations.NullMarked;
