package org.dandori.engine;

/** A policy could not be started, threw, hung or answered nonsense. The message is the whole report. */
public final class PolicyFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public PolicyFailure(String message) {
        super(message);
    }

    public PolicyFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
