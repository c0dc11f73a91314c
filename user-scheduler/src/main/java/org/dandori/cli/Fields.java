package org.dandori.cli;

import org.dandori.internal.text.Printable;

/** Labelled values, one a line, under a heading. */
public final class Fields {
    private static final int LABEL_WIDTH = 11;

    private Fields() {}

    /** Prints nothing for an empty value. */
    public static void print(Context context, String label, String value) {
        if (value.isBlank()) {
            return;
        }
        String padding = " ".repeat(Math.max(1, LABEL_WIDTH - label.length()));
        String text = Printable.lines(value.strip()).replace("\n", "\n  " + " ".repeat(LABEL_WIDTH));
        context.out().println("  " + context.outStyle().dim(label) + padding + text);
    }
}
