package org.dandori.internal.text;

/**
 * A place in a user's file.
 *
 * @param line from 1; 0 for the file as a whole
 */
public record Location(String file, int line) {
    public static final Location COMMAND_LINE = of("command line");

    public static Location of(String file) {
        return new Location(file, 0);
    }

    /** Not by {@code equals}: setting up a record's own would cost every command some 20 ms. */
    public boolean isCommandLine() {
        return line == 0 && file.equals(COMMAND_LINE.file);
    }

    @Override
    public String toString() {
        return line > 0 ? Printable.line(file) + ", line " + line : Printable.line(file);
    }
}
