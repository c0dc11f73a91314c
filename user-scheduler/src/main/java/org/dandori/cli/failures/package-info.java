/** What a job's submitter asks for in case it fails, and when it ends. */
@NullMarked
package org.dandori.cli.failures;

import org.jspecify.annotations.NullMarked;
