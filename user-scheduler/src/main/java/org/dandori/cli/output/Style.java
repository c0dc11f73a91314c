package org.dandori.cli.output;

/** Colours, or none. It adds escapes and removes none: pass users' text through {@code Printable} first. */
public record Style(boolean coloured) {
    public static final Style PLAIN = new Style(false);

    public String bold(String text) {
        return paint("1", text);
    }

    public String dim(String text) {
        return paint("2", text);
    }

    public String red(String text) {
        return paint("31", text);
    }

    public String green(String text) {
        return paint("32", text);
    }

    public String yellow(String text) {
        return paint("33", text);
    }

    public String cyan(String text) {
        return paint("36", text);
    }

    /** The text in the colour of the state of a task, job or node that it begins with. */
    public String state(String text) {
        int space = text.indexOf(' ');
        return switch (space < 0 ? text : text.substring(0, space)) {
            case "done", "up", "reused" -> green(text);
            case "running" -> cyan(text);
            case "failed", "down" -> red(text);
            case "suspended", "skipped", "cancelled", "paused", "draining", "drained" -> yellow(text);
            default -> text;
        };
    }

    private String paint(String code, String text) {
        return coloured && !text.isEmpty() ? "\u001b[" + code + "m" + text + "\u001b[0m" : text;
    }
}
