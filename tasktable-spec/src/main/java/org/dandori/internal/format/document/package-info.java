/** Tables in YAML and JSON. */
@NullMarked
package org.dandori.internal.format.document;

import org.jspecify.annotations.NullMarked;
