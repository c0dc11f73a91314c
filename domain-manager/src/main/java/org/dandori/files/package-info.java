/** Files without a shared disk: the store of contents that the manager and every node keep. */
@NullMarked
package org.dandori.files;

import org.jspecify.annotations.NullMarked;
