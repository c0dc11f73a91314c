/** What a node can enforce and see, and how to mend what it cannot. */
@NullMarked
package org.dandori.internal.protocol.doctor;

import org.jspecify.annotations.NullMarked;
