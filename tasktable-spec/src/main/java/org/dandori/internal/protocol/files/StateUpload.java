package org.dandori.internal.protocol.files;

import org.jspecify.annotations.Nullable;

/** The saved state that an upload belongs to. It travels as a request's {@code pin}, which only this writes and reads. */
public record StateUpload(String task, String checksum) {
    private static final String PREFIX = "state ";

    /** Null for an upload of anything else. */
    public static @Nullable StateUpload in(String pin) {
        int last = pin.lastIndexOf(' ');
        return pin.startsWith(PREFIX) && last >= PREFIX.length()
                ? new StateUpload(pin.substring(PREFIX.length(), last), pin.substring(last + 1))
                : null;
    }

    public String asHold() {
        return PREFIX + task + " " + checksum;
    }
}
