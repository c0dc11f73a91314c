/** Requests and orders about files. */
@NullMarked
package org.dandori.internal.protocol.files;

import org.jspecify.annotations.NullMarked;
