/** Tables in CSV and TSV. */
@NullMarked
package org.dandori.internal.format.csv;

import org.jspecify.annotations.NullMarked;
