package org.dandori.agent.extension;

import java.util.List;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.job.Ending;

/** Ends a run. The message is one sentence for the user. */
public final class RunException extends Exception {
    private static final long serialVersionUID = 1;

    private final Ending.Kind kind;

    private final transient List<FileEntry> files;

    public RunException(Ending.Kind kind, String message) {
        this(kind, message, List.of());
    }

    /** @param files reported as the exit's outputs: the inputs that are lost, say */
    public RunException(Ending.Kind kind, String message, List<FileEntry> files) {
        super(message);
        this.files = files;
        this.kind = kind;
    }

    public List<FileEntry> files() {
        return files;
    }

    public Ending.Kind kind() {
        return kind;
    }
}
