package org.dandori.internal.wire;

/** @param task the task at fault in a submission; else empty */
public record Refusal(Code code, String message, String task) {
    /** Why, in a form that programs can act on. */
    public enum Code {
        BAD_INPUT,
        NOT_FOUND,
        FORBIDDEN,
        CONFLICT,
        UNAVAILABLE
    }
}
