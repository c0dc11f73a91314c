/** Programs that add tasks or pass messages, with real processes. */
@NullMarked
package org.dandori.parallel;

import org.jspecify.annotations.NullMarked;
