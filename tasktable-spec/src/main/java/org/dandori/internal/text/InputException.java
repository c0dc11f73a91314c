package org.dandori.internal.text;

/** A fault in what the user gave. The message is the whole report: a command prints it and exits 2. */
public final class InputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final boolean located;

    public InputException(String message) {
        super(message);
        located = false;
    }

    public InputException(String message, Throwable cause) {
        super(message, cause);
        located = false;
    }

    private InputException(String message, boolean located) {
        super(message);
        this.located = located;
    }

    public InputException(Location where, String message) {
        super(where + ": " + message);
        located = true;
    }

    /** This fault, with a remark in parentheses at its end. */
    public InputException noting(String remark) {
        return new InputException(getMessage() + " (" + remark + ")", located);
    }

    /** This fault, placed at {@code where} unless it already names its place. */
    public InputException at(Location where) {
        return at(where, "");
    }

    /** As {@link #at(Location)}, also naming the field whose value was being read. */
    public InputException at(Location where, String field) {
        if (located) {
            return this;
        }
        return new InputException(where, (field.isEmpty() ? "" : field + ": ") + getMessage());
    }
}
