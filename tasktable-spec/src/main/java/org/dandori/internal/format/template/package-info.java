/** Text with placeholders. */
@NullMarked
package org.dandori.internal.format.template;

import org.jspecify.annotations.NullMarked;
