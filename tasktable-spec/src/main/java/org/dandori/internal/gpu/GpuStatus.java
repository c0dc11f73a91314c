package org.dandori.internal.gpu;

import org.dandori.policy.Gpu;

/**
 * One GPU, as users see it.
 *
 * @param offer what tasks hold of it, and whether it is given out
 */
public record GpuStatus(Gpu offer, GpuUse use) {}
