/** The commands about users and their credentials. */
@NullMarked
package org.dandori.cli.user;

import org.jspecify.annotations.NullMarked;
