package org.dandori.internal.text;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Numbers as people type them. */
public final class Numbers {
    private static final int LONGEST = 400;
    private static final Pattern PLAIN = Pattern.compile("[-+]?(\\d+([.,]\\d*)?|[.,]\\d+)([eE][-+]?\\d{1,4})?");
    private static final Pattern MAYBE_THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2},\\d{3}");

    private static final Pattern GROUPED =
            Pattern.compile("[-+]?[1-9]\\d{0,2}(([,\\h]\\d{3})+\\.|([.\\h]\\d{3})+,)\\d+");

    private Numbers() {}

    /** A finite number with a decimal point or comma. {@code 1,234} could be either, and is refused. */
    public static double parse(String text) {
        String typed = text.strip();
        if (typed.length() > 4
                && typed.length() < LONGEST
                && GROUPED.matcher(typed).matches()) {
            int mark = Math.max(typed.lastIndexOf('.'), typed.lastIndexOf(','));
            typed = typed.substring(0, mark).replaceAll("[^-+\\d]", "") + "." + typed.substring(mark + 1);
        }
        if (typed.length() > LONGEST || !PLAIN.matcher(typed).matches()) {
            throw new InputException(Printable.quote(text) + " is not a number; write one such as 3, 0.5 or 12000");
        }
        if (typed.indexOf(',') >= 0 && MAYBE_THOUSANDS.matcher(typed).matches()) {
            throw new InputException(Printable.quote(typed) + " is ambiguous; write " + typed.replace(",", "") + " or "
                    + typed.replace(',', '.'));
        }
        double value = Double.parseDouble(typed.replace(',', '.'));
        if (Double.isInfinite(value)) {
            throw new InputException(Printable.quote(text) + " is too large");
        }
        return value + 0.0; // -0 is 0
    }

    /** A number of at least {@code least}. */
    public static double parse(String text, int least) {
        double value = parse(text);
        if (value < least) {
            throw new InputException(Printable.quote(text) + " is too small; the least is " + least);
        }
        return value;
    }

    /** A whole number of at least {@code least}; {@code 2.0}, as spreadsheets write it, is 2. */
    public static int parseWhole(String text, int least) {
        double value = parse(text, least);
        if (value != Math.rint(value)) {
            throw new InputException(Printable.quote(text) + " is not a whole number");
        }
        if (value > Integer.MAX_VALUE) {
            throw new InputException(Printable.quote(text) + " is too large");
        }
        return (int) value;
    }

    /** The number with no exponent and no needless zeros. */
    public static String format(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    /** The number of a TCP port. */
    public static int parsePort(String text) {
        int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > 65_535) {
            throw new InputException(Printable.quote(text) + " is not a port; write a number from 1 to 65535");
        }
        return port;
    }
}
