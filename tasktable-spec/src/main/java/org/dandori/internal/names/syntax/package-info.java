/** Takes shell text and programs apart, without asking what they name. */
@NullMarked
package org.dandori.internal.names.syntax;

import org.jspecify.annotations.NullMarked;
