/** Where every thread is made. */
@NullMarked
package org.dandori.internal.threads;

import org.jspecify.annotations.NullMarked;
