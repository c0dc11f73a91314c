package org.dandori.agent.parallel;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Printable;

/**
 * Where one rank's scripts leave notes for its agent. It is the task's, so it is touched with the task's rights.
 *
 * @param mustLaunch the task names a launcher by its path, so only the use of its ranks shows that it is a known one
 */
record RankFolder(Path path, Assignment run, boolean mustLaunch) {
    private static final int LONGEST_NOTE = 1000;

    /** Throws if a task that exited with 0 did so although MPI did not run as it should. */
    void verify() throws IOException, RunException {
        String refusal = run.asUser(this::refusal);
        if (!refusal.isEmpty()) {
            throw new RunException(Ending.Kind.FAILED, Printable.line(refusal));
        }
        if (mustLaunch && !run.asUser(() -> Files.exists(path.resolve("launched")))) {
            throw new RunException(
                    Ending.Kind.FAILED,
                    "the mpirun that it names by its path started nothing on the task's other ranks; put the folder of"
                            + " Open MPI or MPICH on the PATH in 'setup', and call plain mpirun");
        }
    }

    private String refusal() throws IOException {
        Path note = path.resolve("refused");
        if (!Files.isRegularFile(note, LinkOption.NOFOLLOW_LINKS)) {
            return "";
        }
        try (InputStream in = Files.newInputStream(note, LinkOption.NOFOLLOW_LINKS)) {
            return new String(in.readNBytes(LONGEST_NOTE), StandardCharsets.UTF_8).split("\n", 2)[0];
        }
    }

    void remove() throws IOException {
        run.asUser(() -> {
            Disk.empty(path);
            return path;
        });
        Files.delete(path);
    }
}
