/** The commands that start, stop and look after a domain. */
@NullMarked
package org.dandori.cli.domain;

import org.jspecify.annotations.NullMarked;
