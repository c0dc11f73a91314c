/** The dashboard's files, and the charts and reports that it and {@code dandori report} show. */
@NullMarked
package org.dandori.dashboard;

import org.jspecify.annotations.NullMarked;
