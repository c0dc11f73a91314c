package org.dandori.cli.terminal;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.internal.terminal.TerminalSettings;

/** The terminal that this command was started in, set and measured with {@code stty}. */
public final class LocalWindow {
    private LocalWindow() {}

    record Size(int rows, int columns) {
        static final Size UNKNOWN = new Size(0, 0);
    }

    /** What a task's terminal should start with, to be like this one. */
    public static TerminalSettings settings(Context context) {
        Size size = size(context);
        TerminalSettings usual = TerminalSettings.USUAL;
        String type = context.environment().getOrDefault("TERM", "");
        String colours = context.environment().getOrDefault("COLORTERM", "");
        return new TerminalSettings(
                size.rows() > 0 ? size.rows() : usual.rows(),
                size.columns() > 0 ? size.columns() : usual.columns(),
                type.matches("\\S+") ? type : usual.type(),
                colours.matches("\\S+") ? colours : "");
    }

    static boolean hasKeyboard(Context context) {
        return context.terminal().feedsIn() && context.in().equals(System.in);
    }

    static Size size(Context context) {
        boolean keyboard = hasKeyboard(context);
        try {
            String size = keyboard || context.terminal().showsOut()
                    ? stty(keyboard ? Redirect.INHERIT : Redirect.from(new File("/dev/tty")), "size")
                    : "";
            Matcher numbers = Pattern.compile("([0-9]{1,4}) ([0-9]{1,4})").matcher(size);
            return numbers.matches()
                    ? new Size(Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2)))
                    : Size.UNKNOWN;
        } catch (IOException gone) {
            return Size.UNKNOWN;
        }
    }

    /**
     * Has every key passed on as it is. A read then ends after a tenth of a second without one, so that the reader can
     * stop without taking a key that was meant for the next program.
     *
     * @return what {@link #restore} takes
     */
    static String makeRaw() throws IOException {
        String before = stty(Redirect.INHERIT, "-g");
        stty(Redirect.INHERIT, "raw", "-echo", "-iexten", "min", "0", "time", "1");
        return before;
    }

    static void restore(String settings) {
        try {
            stty(Redirect.INHERIT, settings);
        } catch (IOException gone) {
            // A window that has been closed needs no settings.
        }
    }

    private static String stty(Redirect terminal, String... arguments) throws IOException {
        Process stty = new ProcessBuilder(
                        Stream.concat(Stream.of("stty"), Stream.of(arguments)).toList())
                .redirectInput(terminal)
                .redirectErrorStream(true)
                .start();
        String printed = new String(stty.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (stty.onExit().join().exitValue() != 0) {
            throw new IOException("cannot set up this terminal: " + printed);
        }
        return printed;
    }
}
