/** A running manager: puts the parts in the packages below together, starts them and stops them. */
@NullMarked
package org.dandori.manager.server;

import org.jspecify.annotations.NullMarked;
