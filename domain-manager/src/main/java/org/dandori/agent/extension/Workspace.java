package org.dandori.agent.extension;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import org.dandori.agent.handover.Notes;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.Ending;

/** Where one run takes place. Called on the run's own thread, and may block. */
public interface Workspace extends AutoCloseable {
    /** Stands for the job's folder; the task's {@code dir} is resolved against it. */
    Path folder();

    /** The file that a task's image is unpacked from. It need not lie in the run's folder. */
    record ImageFile(FileRequest.Content content, Opener opener) {}

    @FunctionalInterface
    interface Opener {
        FileChannel open() throws IOException;
    }

    default ImageFile imageFile() throws RunException {
        throw new RunException(Ending.Kind.UNFIT_JOB, "its agent handles no files");
    }

    /** Whether the outputs are up to date, so that nothing need run. {@link #collect} is still called. */
    default boolean reused() {
        return false;
    }

    /** Tells what was measured of a process that exited with 0, before {@link #collect}. */
    default void ran(Ending ending) {}

    /** Checks and publishes the outputs of a process that exited with 0. Interrupted if the run is stopped. */
    default List<FileEntry> collect() throws RunException, InterruptedException {
        return List.of();
    }

    /** A sentence for the user after {@link #collect}, such as the files left undeclared; empty for none. */
    default String remark() {
        return "";
    }

    /** Follows a process that failed. It may throw to put the blame elsewhere, such as on a full disk. */
    default void finish(Ending failure) throws RunException, InterruptedException {}

    /**
     * Follows the run however it ended, and comes before {@link #close}.
     *
     * @return what the user should know of its files; empty for nothing
     */
    default String settle(Ending.Kind kind) throws IOException {
        return "";
    }

    /** Writes down what {@link Extension#takeOver} needs to make it again. */
    default void handOver(Notes notes) {}

    /** Called last, however the run ended. */
    @Override
    default void close() {}
}
