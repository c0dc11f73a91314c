package org.dandori.internal.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.dandori.internal.format.value.Limits;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;

/** Finds the table that a script, a binary or a jar carries. The program is never run. */
final class CarriedTable {
    private static final String BEGIN = "BEGIN TASKTABLE";
    private static final String END = "END TASKTABLE";
    private static final String JAR_ENTRY = "META-INF/tasktable.yaml";

    private final ByteBuffer bytes;
    private final String name;
    private final boolean binary;

    private CarriedTable(ByteBuffer bytes, String name) {
        this.bytes = bytes;
        this.name = name;
        binary = next("\0", 0) >= 0;
    }

    static Optional<Source> in(Path file, String name) throws IOException {
        try (ZipFile jar = new ZipFile(file.toFile())) {
            ZipEntry entry = jar.getEntry(JAR_ENTRY);
            if (entry != null) {
                try (InputStream table = jar.getInputStream(entry)) {
                    return Optional.of(Source.of(table, name + "!/" + JAR_ENTRY));
                }
            }
        } catch (ZipException e) {
            if (Source.extension(name).equals("jar")) {
                throw e;
            }
        }
        try (FileChannel channel = FileChannel.open(file)) {
            long size = Math.min(channel.size(), Integer.MAX_VALUE);
            return in(channel.map(FileChannel.MapMode.READ_ONLY, 0, size), name);
        }
    }

    static Optional<Source> in(ByteBuffer bytes, String name) throws IOException {
        return new CarriedTable(bytes, name).find();
    }

    private Optional<Source> find() throws IOException {
        int from = 0;
        for (int begin = next(BEGIN, from); begin >= 0; begin = next(BEGIN, from)) {
            from = begin + BEGIN.length();
            while (from < bytes.limit() && " \t\r".indexOf(bytes.get(from)) >= 0) {
                from++;
            }
            if (from == bytes.limit() || bytes.get(from) != '\n') {
                continue; // the marker is only mentioned
            }
            int end = from;
            while (end < bytes.limit() && bytes.get(end) != 0 && !at(END, end)) {
                end++;
            }
            if (at(END, end)) {
                return Optional.of(between(from + 1, end));
            }
            if (!binary) {
                throw new InputException(new Location(name, line(begin)), BEGIN + " has no " + END + " after it");
            }
            from = end; // in a binary, a constant that ends before the table does
        }
        return Optional.empty();
    }

    /** The table's lines, less the comment mark that the END line shows, numbered as in the script. */
    private Source between(int start, int end) throws IOException {
        int first = binary ? 1 : line(start);
        if (end - start > Limits.BYTES) {
            throw Limits.exceeded(new Location(name, first), "too many bytes", Limits.BYTES);
        }
        String text = StandardCharsets.UTF_8
                .newDecoder()
                .decode(bytes.slice(start, end - start))
                .toString();
        int lastLine = text.lastIndexOf('\n') + 1;
        String mark = text.substring(lastLine).strip();
        List<String> lines = new ArrayList<>();
        for (String line : text.substring(0, lastLine).lines().toList()) {
            if (!line.isBlank() && !line.stripLeading().startsWith(mark)) {
                throw new InputException(
                        new Location(name, first + lines.size()),
                        "every line of the table must start as its " + END + " line does");
            }
            lines.add(
                    line.isBlank() || mark.isEmpty()
                            ? line
                            : line.stripLeading().substring(mark.length()));
        }
        int indent = lines.stream()
                .filter(line -> !line.isBlank())
                .mapToInt(line -> line.length() - line.stripLeading().length())
                .min()
                .orElse(0);
        StringBuilder table = new StringBuilder("\n".repeat(first - 1));
        lines.forEach(line ->
                table.append(line.isBlank() ? "" : line.substring(indent)).append('\n'));
        return Source.of(table.toString(), name);
    }

    private int line(int position) {
        int line = 1;
        for (int i = 0; i < position; i++) {
            line += bytes.get(i) == '\n' ? 1 : 0;
        }
        return line;
    }

    private int next(String marker, int from) {
        for (int i = from; i < bytes.limit(); i++) {
            if (bytes.get(i) == marker.charAt(0) && at(marker, i)) {
                return i;
            }
        }
        return -1;
    }

    private boolean at(String marker, int position) {
        int matched = 0;
        while (matched < marker.length()
                && matched < bytes.limit() - position
                && bytes.get(position + matched) == marker.charAt(matched)) {
            matched++;
        }
        return matched == marker.length();
    }
}
