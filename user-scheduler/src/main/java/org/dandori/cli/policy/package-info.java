/** The commands that plan, simulate and choose policies. */
@NullMarked
package org.dandori.cli.policy;

import org.jspecify.annotations.NullMarked;
