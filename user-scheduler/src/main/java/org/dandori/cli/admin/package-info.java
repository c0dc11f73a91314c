/** The commands about nodes, users and the domain. Not public API. */
@NullMarked
package org.dandori.cli.admin;

import org.jspecify.annotations.NullMarked;
