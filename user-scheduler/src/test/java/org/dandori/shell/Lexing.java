package org.dandori.shell;

/** The lexer, for tests outside its package. */
public final class Lexing {
    private Lexing() {}

    /** Says whether the line is complete. */
    public static boolean parse(String line) {
        try {
            Lexer.parse(line);
            return true;
        } catch (Lexer.IncompleteException moreToCome) {
            return false;
        }
    }
}
