package org.dandori.internal.protocol.files;

import org.jspecify.annotations.Nullable;

/** The saved state that an upload belongs to. It travels as a request's {@code hold}, which only this writes and reads. */
public record StateUpload(String task, String checksum) {
    private static final String PREFIX = "state ";

    /** Null for an upload of anything else. */
    public static @Nullable StateUpload in(String hold) {
        int last = hold.lastIndexOf(' ');
        return hold.startsWith(PREFIX) && last >= PREFIX.length()
                ? new StateUpload(hold.substring(PREFIX.length(), last), hold.substring(last + 1))
                : null;
    }

    public String asHold() {
        return PREFIX + task + " " + checksum;
    }
}
