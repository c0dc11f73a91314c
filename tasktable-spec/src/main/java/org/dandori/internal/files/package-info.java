/** Files as the submitter, the manager and the nodes all see them: names, checksums, publishing and reuse. */
@NullMarked
package org.dandori.internal.files;

import org.jspecify.annotations.NullMarked;
