/** What is known of each job's files, which contents are pinned, and which jobs must wait for each other. */
@NullMarked
package org.dandori.manager.core.files;

import org.jspecify.annotations.NullMarked;
