/** What all formats share: fields, defaults, each and dependencies. */
@NullMarked
package org.dandori.internal.format.table;

import org.jspecify.annotations.NullMarked;
