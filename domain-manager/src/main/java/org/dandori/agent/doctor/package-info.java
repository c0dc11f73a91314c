/** Examines the machine for {@code dandori doctor}. */
@NullMarked
package org.dandori.agent.doctor;

import org.jspecify.annotations.NullMarked;
