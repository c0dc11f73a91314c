package org.dandori.internal.packing;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One text of each of some {@link AlikeTasks}: what all begin and end with, and what stands between. That is either a
 * number that rises evenly, or a part of {@code middles}.
 *
 * @param slot which of a task's texts it is
 * @param start the first task's number
 * @param step 0 where {@code middles} are used
 * @param ends four bytes for each task, which say where its part of {@code middles} ends
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Column(int slot, String prefix, String suffix, long start, long step, String middles, byte[] ends) {
    private static final int MOST_DIGITS = 15;

    public Column {
        boolean sound = ends.length == (step == 0 ? AlikeTasks.SIZE * Integer.BYTES : 0);
        for (int place = 0; sound && step == 0 && place < AlikeTasks.SIZE; place++) {
            sound = end(ends, place) >= end(ends, place - 1) && end(ends, place) <= middles.length();
        }
        if (!sound) {
            throw new IllegalArgumentException("a column of packed tasks does not have a text for each");
        }
    }

    static Column of(int slot, String[] texts) {
        String first = texts[0];
        int head = first.length();
        int tail = first.length();
        int shortest = first.length();
        for (String text : texts) {
            shortest = Math.min(shortest, text.length());
            head = sharedAtStart(first, text, Math.min(head, shortest));
            tail = sharedAtEnd(first, text, Math.min(tail, shortest));
        }
        while (head > 0 && staysWhole(first.charAt(head - 1))) {
            head--;
        }
        tail = Math.min(tail, shortest - head);
        while (tail > 0 && staysWhole(first.charAt(first.length() - tail))) {
            tail--;
        }
        String prefix = first.substring(0, head);
        String suffix = first.substring(first.length() - tail);
        long start = number(first, head, tail);
        long step = number(texts[1], head, tail) - start;
        for (int place = 0; place < texts.length && step != 0; place++) {
            long number = number(texts[place], head, tail);
            step = number >= 0 && number == start + place * step ? step : 0;
        }
        if (step != 0) {
            return new Column(slot, prefix, suffix, start, step, "", new byte[0]);
        }
        StringBuilder middles = new StringBuilder();
        ByteBuffer ends = ByteBuffer.allocate(texts.length * Integer.BYTES);
        for (String text : texts) {
            ends.putInt(middles.append(text, head, text.length() - tail).length());
        }
        return new Column(slot, prefix, suffix, 0, 0, middles.toString(), ends.array());
    }

    /** Neither a number nor a character outside the basic plane is cut in two. */
    private static boolean staysWhole(char c) {
        return (c >= '0' && c <= '9') || Character.isSurrogate(c);
    }

    private static int sharedAtStart(String one, String other, int most) {
        int count = 0;
        while (count < most && one.charAt(count) == other.charAt(count)) {
            count++;
        }
        return count;
    }

    private static int sharedAtEnd(String one, String other, int most) {
        int count = 0;
        while (count < most && one.charAt(one.length() - 1 - count) == other.charAt(other.length() - 1 - count)) {
            count++;
        }
        return count;
    }

    /** -1 unless the middle is a number as Java would write it. */
    private static long number(String text, int head, int tail) {
        int length = text.length() - head - tail;
        if (length == 0 || length > MOST_DIGITS || (length > 1 && text.charAt(head) == '0')) {
            return -1;
        }
        long number = 0;
        for (int at = head; at < head + length; at++) {
            int digit = text.charAt(at) - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            number = 10 * number + digit;
        }
        return number;
    }

    private static int end(byte[] ends, int place) {
        return place < 0 ? 0 : ByteBuffer.wrap(ends).getInt(place * Integer.BYTES);
    }

    String text(int place) {
        String middle = step != 0
                ? Long.toString(start + place * step)
                : middles.substring(end(ends, place - 1), end(ends, place));
        return prefix.concat(middle).concat(suffix);
    }

    boolean hasBlank() {
        if (step != 0 || !prefix.isBlank() || !suffix.isBlank()) {
            return false;
        }
        String[] texts = new String[AlikeTasks.SIZE];
        Arrays.setAll(texts, this::text);
        return Arrays.stream(texts).anyMatch(String::isBlank);
    }

    int characters() {
        return prefix.length() + suffix.length() + middles.length() + ends.length;
    }
}
