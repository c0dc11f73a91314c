/** What other parts plug into an agent: staging of files, parked state, further messages and variables. */
@NullMarked
package org.dandori.agent.extension;

import org.jspecify.annotations.NullMarked;
