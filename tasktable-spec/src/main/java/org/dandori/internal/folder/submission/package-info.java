/** The submitter's look at a job's folder: what tasks read, and which are up to date. */
@NullMarked
package org.dandori.internal.folder.submission;

import org.jspecify.annotations.NullMarked;
