package org.dandori.internal.protocol;

/**
 * Why the manager will not do what was asked.
 *
 * @param task the id of the task at fault, so that the caller can name its line; or empty
 */
public record Refusal(Code code, String message, String task) {
    public Refusal(Code code, String message) {
        this(code, message, "");
    }

    public enum Code {
        BAD_INPUT,
        NOT_FOUND,
        /** The credential or invite is unknown, expired or revoked. Trying again is useless. */
        UNAUTHENTICATED,
        FORBIDDEN,
        CONFLICT,
        /** The two sides speak different versions of the protocol. */
        INCOMPATIBLE,
        /** Not now: the manager is stopping, overloaded or out of disk. */
        UNAVAILABLE
    }
}
