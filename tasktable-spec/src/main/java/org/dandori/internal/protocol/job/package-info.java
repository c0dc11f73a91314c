/** Requests about jobs, and what is said of jobs and tasks. */
@NullMarked
package org.dandori.internal.protocol.job;

import org.jspecify.annotations.NullMarked;
