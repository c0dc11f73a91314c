package org.dandori.internal.paths;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Utf8;

/**
 * Names of files as text. A path from a listing keeps its bytes, but where they are not UTF-8 its text names another
 * file, so every name that is to be stored, matched or sent is taken through here.
 */
public final class FileNames {
    private static final Path ROOT = Path.of("/");

    private FileNames() {}

    /** A file that cannot be named in a table, a record or a message. */
    public static final class NotUtf8Exception extends FileSystemException {
        private static final long serialVersionUID = 1;

        public NotUtf8Exception(Path path) {
            super(shown(path), null, "this name is not UTF-8; rename it (convmv does that) or pack it into an archive");
        }
    }

    /** The last part of the path. */
    public static String of(Path path) throws NotUtf8Exception {
        Path name = path.getFileName();
        if (name != null && !isUtf8(name)) {
            throw new NotUtf8Exception(path);
        }
        return String.valueOf(name);
    }

    public static boolean isUtf8(Path path) {
        String text = path.toString();
        return !Utf8.mayBeAltered(text) || Path.of(text).equals(path);
    }

    /** For a message: each stray byte is spelt as {@code \xf6}. */
    public static String shown(Path path) {
        return Printable.line(exact(path));
    }

    /** The path as {@link Utf8#decode} keeps it. Only {@link #fromExact} makes a path of that again. */
    public static String exact(Path path) {
        if (isUtf8(path)) {
            return path.toString();
        }
        String encoded = encode(path);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int at = 0;
        while (at < encoded.length()) {
            boolean escaped = encoded.charAt(at) == '%';
            bytes.write(escaped ? Integer.parseInt(encoded, at + 1, at + 3, 16) : encoded.charAt(at));
            at += escaped ? 3 : 1;
        }
        return Utf8.decode(bytes.toByteArray());
    }

    public static Path fromExact(String text) {
        if (!Utf8.hasStrayBytes(text)) {
            return Path.of(text);
        }
        return decode(
                HexFormat.of().withPrefix("%").formatHex(Utf8.encode(text)).replace("%2f", "/"));
    }

    /** The path's very bytes, escaped as in a URI, which is the only form in which Java gives or takes them. */
    public static String encode(Path path) {
        StringJoiner parts = new StringJoiner("/", path.isAbsolute() ? "/" : "", "");
        for (Path part : path) {
            parts.add(ROOT.resolve(part).toUri().getRawPath().replace("/", ""));
        }
        return parts.toString();
    }

    /** Undoes {@link #encode}. */
    public static Path decode(String encoded) {
        Path path = encoded.startsWith("/") ? ROOT : Path.of("");
        for (String part : encoded.split("/", -1)) {
            if (!part.isEmpty()) {
                path = path.resolve(Path.of(URI.create("file:///" + part)).getName(0));
            }
        }
        return path;
    }
}
