package org.dandori.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Text that keeps bytes which are not UTF-8, as a variable's value may hold. Each stray byte stands as a lone low
 * surrogate, which no real text has and which JSON carries as an escape.
 */
public final class Utf8 {
    private static final int STRAY = 0xdc00;

    private Utf8() {}

    /** Whether text that Java has decoded holds the character that it puts in place of stray bytes. */
    public static boolean mayBeAltered(String text) {
        return text.indexOf(0xfffd) >= 0;
    }

    public static boolean hasStrayBytes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (isStray(text, i)) {
                return true;
            }
        }
        return false;
    }

    static boolean isStray(String text, int at) {
        return (text.charAt(at) & 0xff80) == (STRAY | 0x80)
                && (at == 0 || !Character.isHighSurrogate(text.charAt(at - 1)));
    }

    public static String decode(byte[] bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer out = CharBuffer.allocate(bytes.length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (STRAY | Byte.toUnsignedInt(in.get())));
        }
        return out.flip().toString();
    }

    /** Undoes {@link #decode}. */
    public static byte[] encode(String text) {
        if (!hasStrayBytes(text)) {
            return text.getBytes(UTF_8);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        int done = 0;
        for (int i = 0; i < text.length(); i++) {
            if (isStray(text, i)) {
                bytes.writeBytes(text.substring(done, i).getBytes(UTF_8));
                bytes.write(text.charAt(i));
                done = i + 1;
            }
        }
        bytes.writeBytes(text.substring(done).getBytes(UTF_8));
        return bytes.toByteArray();
    }
}
