package org.dandori.manager.core.output;

import java.util.List;

/**
 * What the events since the last outcome came to.
 *
 * @param wakeAt when to call {@link Domain#advance} again if nothing happens before
 */
public record Outcome(List<Change> changes, List<Effect> effects, double wakeAt) {}
