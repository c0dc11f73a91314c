/** The manager's part in moving files: it keeps contents, asks nodes about theirs and says who fetches from whom. */
@NullMarked
package org.dandori.files.manager;

import org.jspecify.annotations.NullMarked;
