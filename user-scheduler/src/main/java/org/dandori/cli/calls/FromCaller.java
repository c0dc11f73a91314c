package org.dandori.cli.calls;

import java.util.List;
import org.dandori.internal.protocol.files.FileRequest;

/** A line from the calling program. Its tasks have ids that it never uses twice, so no line names a job. */
public sealed interface FromCaller {
    /**
     * Answered by {@link ToCaller.CallsAccepted} or {@link ToCaller.CallsRefused}.
     *
     * @param table as JSON text
     * @param contents files of the spool that the tasks may get from the manager
     * @param command what lists of jobs show
     */
    record SubmitCalls(
            String table, List<FileRequest.Content> contents, String command, int maxRunning, boolean waitForNodes)
            implements FromCaller {}

    /**
     * Answered by {@link ToCaller.CallsCancelled}.
     *
     * @param running whether those that have started go too
     */
    record CancelCalls(List<String> tasks, boolean running) implements FromCaller {}
}
