package org.dandori.internal.json;

import java.io.IOException;
import java.util.Optional;

/** Bytes that are not the message they should be. */
public final class MalformedException extends IOException {
    private static final long serialVersionUID = 1;

    /** The message, if it came over a link. */
    public byte[] line = {};

    public MalformedException(String message) {
        super(message);
    }

    public MalformedException(String message, Throwable cause) {
        super(message, cause);
    }

    /**
     * What can be read of the message, so that it can be answered.
     *
     * @param outline a record with the message's name and some of its fields
     */
    public <T> Optional<T> readAs(Class<T> outline) {
        try {
            return Json.parse(
                    line,
                    0,
                    line.length,
                    reader -> reader.unwrap().equals(Json.nameOf(outline))
                            ? Optional.of(outline.cast(reader.rest(JsonShape.of(outline))))
                            : Optional.empty());
        } catch (MalformedException another) {
            return Optional.empty();
        }
    }
}
