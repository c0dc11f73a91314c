/** The commands that show policies and their plans. */
@NullMarked
package org.dandori.cli.plan;

import org.jspecify.annotations.NullMarked;
