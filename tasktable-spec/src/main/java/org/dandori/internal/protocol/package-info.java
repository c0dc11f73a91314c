/** What every request and reply has. The messages themselves are below, by subject. */
@NullMarked
package org.dandori.internal.protocol;

import org.jspecify.annotations.NullMarked;
