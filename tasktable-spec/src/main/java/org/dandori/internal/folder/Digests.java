package org.dandori.internal.folder;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.Utf8;

/** SHA-256 in hexadecimal, as {@code sha256sum} prints it. */
public final class Digests {
    private static final int BUFFER_BYTES = 128 * 1024;
    private static final int DIGITS = 64;

    /** The JVM hashes at full speed only in methods that it has seen called often, so it is given many short calls. */
    private static final int SLICE_BYTES = 16 * 1024;

    private Digests() {}

    /** A content is not the one that its checksum names. */
    public static final class MismatchException extends IOException {
        private static final long serialVersionUID = 1;

        MismatchException() {
            super("its checksum does not match");
        }
    }

    public static boolean isDigest(String text) {
        for (int i = 0; i < text.length(); i++) {
            char digit = text.charAt(i);
            if ((digit < '0' || digit > '9') && (digit < 'a' || digit > 'f')) {
                return false;
            }
        }
        return text.length() == DIGITS;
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
        if (size >= ParallelCopy.WORTHWHILE_BYTES) {
            ParallelCopy.copy(in, digest, out, size);
        } else {
            byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, size)];
            for (long left = size; left > 0; ) {
                int count = readSome(in, buffer, left, size);
                update(digest, buffer, count);
                out.write(buffer, 0, count);
                left -= count;
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Reads at least one of the bytes that are left of a content. */
    static int readSome(InputStream in, byte[] buffer, long left, long size) throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("stopped");
        }
        int count = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, left));
        if (count == 0) {
            throw new EOFException("it ends " + left + " bytes short of its " + size);
        }
        return count;
    }

    static void update(MessageDigest digest, byte[] bytes, int count) {
        for (int from = 0; from < count; from += SLICE_BYTES) {
            digest.update(bytes, from, Math.min(SLICE_BYTES, count - from));
        }
    }

    /** Copies one content, and throws unless it is that content. */
    public static void copy(InputStream in, OutputStream out, FileRequest.Content content) throws IOException {
        require(copy(in, out, content.size()), content);
    }

    /** Throws unless the digest is that of the content. */
    public static void require(String digest, FileRequest.Content content) throws MismatchException {
        if (!digest.equals(content.digest())) {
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
