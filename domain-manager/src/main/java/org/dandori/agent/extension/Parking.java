package org.dandori.agent.extension;

import java.io.IOException;
import java.nio.file.Path;

/** Keeps one file of a job's saved state at the manager. Both calls block, and the agent repeats one that fails. */
public interface Parking {
    /** Returns the file's digest once it is durable at the manager. The file is the agent's own, and stays. */
    String put(Assignment run, Path file) throws IOException, InterruptedException;

    /** Writes that content, verified, to a new file. */
    void get(Assignment run, String digest, Path file) throws IOException, InterruptedException;
}
