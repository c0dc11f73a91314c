package org.dandori.agent.gpu;

import java.util.List;

/** @param problem why some devices may be missing from the list; empty if none are */
record GpuListing(List<FoundGpu> devices, String problem) {
    static final GpuListing EMPTY = new GpuListing(List.of(), "");
}
