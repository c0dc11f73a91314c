/** The commands for policies and schedulers of a user's own. */
@NullMarked
package org.dandori.cli.custom;

import org.jspecify.annotations.NullMarked;
