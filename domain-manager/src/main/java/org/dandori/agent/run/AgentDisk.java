package org.dandori.agent.run;

import java.io.File;
import java.nio.file.Path;
import java.util.Optional;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Sizes;

/** The disk that holds the agent's logs and journal. When it is full or gone, that is no task's fault. */
final class AgentDisk {
    private static final long LEAST_FREE = 1 << 20;

    private final File folder;
    private volatile boolean full;

    AgentDisk(Path folder) {
        this.folder = folder.toFile();
    }

    /** Looks now. */
    Optional<String> fault() {
        long free = folder.getUsableSpace();
        full = free < LEAST_FREE;
        if (!full) {
            return Optional.empty();
        }
        return Optional.of(
                folder.isDirectory()
                        ? "the node's disk is full: " + Sizes.format(free) + " free at " + folder
                        : "the agent's folder " + folder + " is gone");
    }

    /** As of the last look. */
    boolean wasFull() {
        return full;
    }

    void require() throws RunException {
        Optional<String> fault = fault();
        if (fault.isPresent()) {
            throw new RunException(Ending.Kind.NODE_FAULT, fault.get());
        }
    }
}
