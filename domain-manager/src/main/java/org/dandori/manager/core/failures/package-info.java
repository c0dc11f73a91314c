/** What a job does about failures, beyond retrying: its limit on them, and the memory that its tasks turn out to need. */
@NullMarked
package org.dandori.manager.core.failures;

import org.jspecify.annotations.NullMarked;
