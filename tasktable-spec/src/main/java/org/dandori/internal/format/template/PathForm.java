package org.dandori.internal.format.template;

import java.util.function.IntFunction;
import org.dandori.internal.paths.FilePaths;

/** What may follow a placeholder's name to take a part of its value, as in {@code {f/.}}. The shortest come first. */
public enum PathForm {
    WHOLE(""),
    WITHOUT_EXTENSION("."),
    NAME("/"),
    FOLDER("//"),
    STEM("/.");

    /** Matches any suffix. */
    public static final String PATTERN = "|\\.|/|//|/\\.";

    private final String suffix;

    PathForm(String suffix) {
        this.suffix = suffix;
    }

    public String suffix() {
        return suffix;
    }

    /** The name that the placeholder has if it is of this form; else empty. */
    public String nameIn(String placeholder) {
        return placeholder.endsWith(suffix) ? placeholder.substring(0, placeholder.length() - suffix.length()) : "";
    }

    public IntFunction<String> of(IntFunction<String> values) {
        return index -> of(values.apply(index));
    }

    private String of(String path) {
        int slash = path.lastIndexOf('/');
        int dot = path.lastIndexOf('.');
        return switch (this) {
            case WHOLE -> path;
            case WITHOUT_EXTENSION -> dot > slash + 1 ? path.substring(0, dot) : path;
            case NAME -> FilePaths.nameOf(path);
            case FOLDER -> slash < 0 ? "." : path.substring(0, Math.max(1, slash));
            case STEM -> WITHOUT_EXTENSION.of(NAME.of(path));
        };
    }
}
