/** A node's part in moving files: where a run takes place, fetching its inputs and collecting its outputs. */
@NullMarked
package org.dandori.files.node;

import org.jspecify.annotations.NullMarked;
