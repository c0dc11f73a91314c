package org.dandori.internal.folder;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.Utf8;

/** SHA-256 in hexadecimal, as {@code sha256sum} prints it. */
public final class Digests {
    private static final int BUFFER_BYTES = 128 * 1024;
    private static final Pattern FORM = Pattern.compile("[0-9a-f]{64}");

    private Digests() {}

    /** A content is not the one that its checksum names. */
    public static final class MismatchException extends IOException {
        private static final long serialVersionUID = 1;

        MismatchException() {
            super("its checksum does not match");
        }
    }

    public static boolean isDigest(String text) {
        return FORM.matcher(text).matches();
    }

    public static String of(String text) {
        return of(Utf8.encode(text));
    }

    public static String of(byte[] bytes) {
        return HexFormat.of().formatHex(sha256().digest(bytes));
    }

    /** Copies exactly {@code size} bytes, and returns their digest. */
    public static String copy(InputStream in, OutputStream out, long size) throws IOException {
        MessageDigest digest = sha256();
        byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, size)];
        for (long left = size; left > 0; ) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("stopped");
            }
            int count = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, left));
            if (count == 0) {
                throw new EOFException("it ends " + left + " bytes short of its " + size);
            }
            digest.update(buffer, 0, count);
            out.write(buffer, 0, count);
            left -= count;
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Copies one content, and throws unless it is that content. */
    public static void copy(InputStream in, OutputStream out, FileRequest.Content content) throws IOException {
        if (!copy(in, out, content.size()).equals(content.digest())) {
            throw new MismatchException();
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
