package org.dandori.internal.text;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Amounts of bytes. Every unit is a power of 1024, however it is spelt: 2G, 2g, 2 GB and 2GiB are equal. */
public final class Sizes {
    private static final String UNITS = "KMGTP";
    private static final Pattern SIZE = Pattern.compile(
            "([\\d.,]+(?:e[-+]?\\d+)?)\\h*(?:([kmgtp])(?:i?b|i|bytes?)?|(b|bytes?))?", Pattern.CASE_INSENSITIVE);

    private Sizes() {}

    /** The bytes in a size such as {@code 1.5G}. Only 0 may go without a unit. */
    public static long parse(String text) {
        Matcher size = SIZE.matcher(text.strip());
        if (!size.matches()) {
            throw new InputException(Printable.quote(text) + " is not a size; write one such as 512M or 2G");
        }
        String amount = size.group(1);
        double number = Numbers.parse(amount);
        String unit = size.group(2);
        if (unit == null && size.group(3) == null && number != 0) {
            throw new InputException(Printable.quote(text) + " has no unit; write " + amount + "M, " + amount
                    + "G or, for bytes, " + amount + "B");
        }
        int power = unit == null ? 0 : UNITS.indexOf(unit.toUpperCase(Locale.ROOT)) + 1;
        double bytes = Math.ceil(Math.scalb(number, 10 * power));
        if (bytes >= 0x1p63) {
            throw new InputException(Printable.quote(text) + " is too large");
        }
        return (long) bytes;
    }

    /** A rounded size for people, such as {@code 15.7G}; {@link #parse} reads it. */
    public static String format(long bytes) {
        if (Math.abs((double) bytes) < 1024) {
            return bytes + "B";
        }
        double amount = bytes / 1024.0;
        int unit = 0;
        while (Math.abs(amount) >= 1023.95 && unit < UNITS.length() - 1) {
            amount /= 1024;
            unit++;
        }
        return Numbers.format(Math.rint(amount * 10) / 10) + UNITS.charAt(unit);
    }
}
