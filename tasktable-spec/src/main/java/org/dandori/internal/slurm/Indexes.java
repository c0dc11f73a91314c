package org.dandori.internal.slurm;

import java.util.BitSet;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;

/** The indexes of an array, written as {@code 1-9:2,20}. */
public final class Indexes {
    /** No index reaches this. */
    public static final int LIMIT = 1_000_001;

    private static final Pattern RUN = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9})(?::0*([1-9]\\d{0,8}))?)?");

    private Indexes() {}

    public static BitSet parse(String text) {
        BitSet indexes = new BitSet();
        for (String part : text.split(",", -1)) {
            Matcher run = RUN.matcher(part.strip());
            if (!run.matches()) {
                throw new InputException(
                        Printable.quote(part) + " is neither a number nor a range such as 1-9 or 0-90:10");
            }
            int first = Integer.parseInt(run.group(1));
            int last = run.group(2) == null ? first : Integer.parseInt(run.group(2));
            if (last < first || last >= LIMIT) {
                throw new InputException(
                        last < first ? part + " ends before it starts" : "the largest index is " + (LIMIT - 1));
            }
            if (run.group(3) == null) {
                indexes.set(first, last + 1);
            } else {
                IntStream.iterate(first, index -> index <= last, index -> index + Integer.parseInt(run.group(3)))
                        .forEach(indexes::set);
            }
        }
        return indexes;
    }

    /** Without steps, which clients that read {@code sacct} do not expect. */
    public static String format(BitSet indexes) {
        StringJoiner text = new StringJoiner(",");
        for (int first = indexes.nextSetBit(0); first >= 0; ) {
            int after = indexes.nextClearBit(first);
            text.add(after == first + 1 ? Integer.toString(first) : first + "-" + (after - 1));
            first = indexes.nextSetBit(after);
        }
        return text.toString();
    }

    public static boolean isSingle(String text) {
        return text.indexOf(',') < 0 && text.indexOf('-') < 0;
    }
}
