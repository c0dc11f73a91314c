/** What nodes say of their GPUs, and the words in which users are told of them. */
@NullMarked
package org.dandori.internal.gpu;

import org.jspecify.annotations.NullMarked;
