package org.dandori.internal.protocol;

/** A {@link Refusal}, thrown. The connection that carried it stays usable, unless it refused the handshake. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Refusal.Code code;

    private final String task;

    public RefusedException(Refusal refusal) {
        super(refusal.message());
        code = refusal.code();

        task = refusal.task();
    }

    public RefusedException(Refusal.Code code, String message) {
        this(new Refusal(code, message));
    }

    public Refusal.Code code() {
        return code;
    }

    public Refusal refusal() {
        return new Refusal(code, String.valueOf(getMessage()), task);
    }
}
