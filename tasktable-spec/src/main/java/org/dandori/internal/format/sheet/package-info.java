/** Spreadsheets: their rows and cells, and columns by name. */
@NullMarked
package org.dandori.internal.format.sheet;

import org.jspecify.annotations.NullMarked;
