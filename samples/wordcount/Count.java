package wordcount;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** {@code Count TEXT COUNTS}: how often each word occurs. A word is what lies between white space. */
public final class Count {
    private static final byte[] NONE = {};

    // Open addressing over raw bytes: making a String of every word would take most of the time.
    private byte[][] words = empty(1 << 12);
    private long[] counts = new long[words.length];
    private int distinct;

    private Count() {}

    public static void main(String[] arguments) throws IOException {
        Count count = new Count();
        try (InputStream text = Files.newInputStream(Path.of(arguments[0]))) {
            count.read(text);
        }
        Map<String, Long> totals = new TreeMap<>();
        for (int slot = 0; slot < count.words.length; slot++) {
            if (count.counts[slot] > 0) {
                totals.put(new String(count.words[slot], StandardCharsets.ISO_8859_1), count.counts[slot]);
            }
        }
        write(totals.entrySet(), Path.of(arguments[1]));
    }

    /** Latin-1 maps each byte to itself, so words in any encoding come out as they went in. */
    static void write(Iterable<Map.Entry<String, Long>> totals, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file, StandardCharsets.ISO_8859_1)) {
            for (Map.Entry<String, Long> total : totals) {
                out.write(total.getValue() + "\t" + total.getKey() + "\n");
            }
        }
    }

    private void read(InputStream text) throws IOException {
        byte[] block = new byte[1 << 16];
        byte[] word = new byte[64];
        int length = 0;
        for (int size = text.read(block); size >= 0; size = text.read(block)) {
            if (word.length < length + size) {
                word = Arrays.copyOf(word, 2 * (length + size));
            }
            length = scan(block, size, word, length);
        }
        if (length > 0) {
            add(word, length, 1);
        }
    }

    /** Returns the length of the word that the block ends in. */
    private int scan(byte[] block, int size, byte[] word, int begun) {
        int length = begun;
        for (int i = 0; i < size; i++) {
            if ((block[i] & 0xff) > ' ') {
                word[length++] = block[i];
            } else if (length > 0) {
                add(word, length, 1);
                length = 0;
            }
        }
        return length;
    }

    private void add(byte[] word, int length, long times) {
        int hash = 0;
        for (int i = 0; i < length; i++) {
            hash = (hash + word[i]) * 0x9e3779b1;
        }
        int slot = (hash ^ hash >>> 15) & (words.length - 1);
        while (counts[slot] > 0 && !Arrays.equals(words[slot], 0, words[slot].length, word, 0, length)) {
            slot = (slot + 1) & (words.length - 1);
        }
        boolean fresh = counts[slot] == 0;
        counts[slot] += times;
        if (fresh) {
            words[slot] = Arrays.copyOf(word, length);
            if (++distinct > words.length / 2) {
                grow();
            }
        }
    }

    private void grow() {
        byte[][] oldWords = words;
        long[] oldCounts = counts;
        words = empty(2 * oldWords.length);
        counts = new long[words.length];
        distinct = 0;
        for (int slot = 0; slot < oldWords.length; slot++) {
            if (oldCounts[slot] > 0) {
                add(oldWords[slot], oldWords[slot].length, oldCounts[slot]);
            }
        }
    }

    private static byte[][] empty(int slots) {
        byte[][] table = new byte[slots][];
        Arrays.fill(table, NONE);
        return table;
    }
}
