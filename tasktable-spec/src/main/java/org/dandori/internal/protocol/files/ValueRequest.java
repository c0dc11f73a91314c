package org.dandori.internal.protocol.files;

import java.util.List;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Request;

/**
 * The value that a task returns to the program that submitted it. It is a content at the manager and no file of the
 * job's folder, so returning it needs no shared disk and no right to write there. It is pinned until it is dropped, or
 * its job leaves the history.
 */
public sealed interface ValueRequest<R> extends Request<R> {
    String job();

    /** From a running task, before it sends the content with {@link FileRequest.PutContents}. */
    record ReturnValue(String job, FileRequest.Content content) implements ValueRequest<Done> {}

    /** From the job's user, who then gets them with {@link FileRequest.GetContents}. */
    record ListValues(String job, List<String> tasks) implements ValueRequest<Values>, Request.Reading {}

    /** Those of runs that did not count are among them, and such a run may never have sent its content. */
    record Values(List<Returned> values) {}

    /** What one run of a task has returned. */
    record Returned(String task, long run, FileRequest.Content content) {}

    /** @param tasks empty for all */
    record DropValues(String job, List<String> tasks) implements ValueRequest<Done> {}
}
