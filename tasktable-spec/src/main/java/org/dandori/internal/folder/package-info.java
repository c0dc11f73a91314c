/** A job's folder: listing it, checksums, and writing files into it whole. */
@NullMarked
package org.dandori.internal.folder;

import org.jspecify.annotations.NullMarked;
