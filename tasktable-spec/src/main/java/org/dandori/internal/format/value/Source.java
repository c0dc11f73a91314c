package org.dandori.internal.format.value;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A user's text, which can be read more than once, and the name that messages give it. */
public final class Source {
    private static final int HEAD_LENGTH = 1 << 16;

    private interface Bytes {
        InputStream open() throws IOException;
    }

    private final String name;
    private final Bytes bytes;

    private Source(String name, Bytes bytes) {
        this.name = name;
        this.bytes = bytes;
    }

    public static Source of(Path file, String name) {
        try {
            if (Files.isDirectory(file)) {
                throw new InputException(Location.of(name), "this is a folder, not a file");
            }
            if (!Files.isRegularFile(file)) {
                try (InputStream pipe = Files.newInputStream(file)) {
                    return of(pipe, name);
                }
            }
            checkSize(Files.size(file), name);
            return new Source(name, () -> Files.newInputStream(file));
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    public static Source of(InputStream stream, String name) throws IOException {
        byte[] all = stream.readNBytes(Limits.BYTES);
        checkSize(all.length + (stream.read() < 0 ? 0L : 1L), name);
        return new Source(name, () -> new ByteArrayInputStream(all));
    }

    public static Source of(String text, String name) {
        return new Source(name, () -> new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
    }

    public String name() {
        return name;
    }

    public Location at(int line) {
        return new Location(name, line);
    }

    /** In lower case, without its dot; empty where there is none. */
    public static String extension(String name) {
        int dot = name.lastIndexOf('.');
        return dot > name.lastIndexOf('/') ? name.substring(dot + 1).toLowerCase(Locale.ROOT) : "";
    }

    public BufferedReader open() throws IOException {
        return new BufferedReader(new UnicodeReader(bytes.open()), HEAD_LENGTH);
    }

    /** The first part of the text: enough to tell its form. */
    public String head() {
        try (BufferedReader reader = open()) {
            char[] head = new char[HEAD_LENGTH];
            return new String(head, 0, Math.max(0, reader.read(head)));
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** The lines that are not blank, each of which will become at least one task. */
    public List<String> values() {
        List<String> values = new ArrayList<>();
        try (BufferedReader reader = open()) {
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                if (!line.isBlank()) {
                    values.add(line);
                }
                if (values.size() > Limits.TASKS) {
                    throw Limits.exceeded(at(0), "too many lines", Limits.TASKS);
                }
            }
        } catch (IOException e) {
            throw unreadable(name, e);
        }
        return values;
    }

    public static InputException unreadable(String name, IOException failure) {
        String cause = "cannot be read: " + Printable.line(String.valueOf(failure.getMessage()));
        for (Throwable link = failure; link != null; link = link.getCause()) {
            if (link instanceof NoSuchFileException) {
                cause = "no such file";
            } else if (link instanceof AccessDeniedException) {
                cause = "no permission to read it";
            } else if (link instanceof CharacterCodingException) {
                cause = "this is not UTF-8 text; save it as UTF-8";
            }
        }
        return new InputException(Location.of(name), cause);
    }

    private static void checkSize(long size, String name) {
        if (size > Limits.BYTES) {
            throw Limits.exceeded(Location.of(name), "too many bytes", Limits.BYTES);
        }
    }
}
