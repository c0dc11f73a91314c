package org.dandori.planning;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.dandori.internal.format.value.Value;
import org.dandori.policy.Gpu;

/** Reads a described node's {@code gpus}: a count, or a list of {@code {model, memory, speed, count}}. */
final class DescribedGpus {
    private static final int MOST = 1024;

    /** A device whose memory is not given has enough for any task. */
    private static final long AMPLE_MEMORY = 1L << 52;

    private DescribedGpus() {}

    static List<Gpu> of(Value gpus) {
        List<Gpu> devices = new ArrayList<>();
        for (Value entry : gpus.items()) {
            boolean counted = !gpus.isList() && !gpus.isMap();
            int count = counted
                    ? entry.whole(0)
                    : entry.only("model", "memory", "speed", "count")
                            .find("count")
                            .map(value -> value.whole(1))
                            .orElse(1);
            if (count > MOST - devices.size()) {
                throw entry.error("a node has at most " + MOST + " GPUs");
            }
            devices.addAll(Collections.nCopies(count, counted ? Gpu.idle("", AMPLE_MEMORY, 0) : device(entry)));
        }
        return devices;
    }

    private static Gpu device(Value entry) {
        return Gpu.idle(
                entry.get("model").text(),
                Math.min(AMPLE_MEMORY, entry.find("memory").map(Value::size).orElse(AMPLE_MEMORY)),
                entry.find("speed")
                        .map(value -> DomainFile.positive(value, value.number()))
                        .orElse(1.0));
    }
}
