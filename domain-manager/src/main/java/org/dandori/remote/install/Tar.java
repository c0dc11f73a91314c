package org.dandori.remote.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.LongConsumer;

/** Writes plain files as a POSIX archive, the one kind that every Unix machine can unpack from a stream. */
final class Tar {
    private static final int BLOCK = 512;
    private static final int LONGEST_NAME = 100;

    private final OutputStream out;
    private final LongConsumer written;

    Tar(OutputStream out, LongConsumer written) {
        this.out = out;
        this.written = written;
    }

    void add(String name, Path file) throws IOException {
        long size = Files.size(file);
        header(name, Files.isExecutable(file) ? 0755 : 0644, size);
        byte[] buffer = new byte[1 << 16];
        long copied = 0;
        try (var in = Files.newInputStream(file)) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
                copied += count;
                written.accept(count);
            }
        }
        if (copied != size) {
            throw new IOException(file + " changed while it was being sent");
        }
        out.write(new byte[(int) (-size & (BLOCK - 1))]);
    }

    /** Ends the archive with an empty file of this name. */
    void finish(String name) throws IOException {
        header(name, 0644, 0);
        out.write(new byte[2 * BLOCK]);
    }

    private void header(String name, int mode, long size) throws IOException {
        if (name.getBytes(UTF_8).length > LONGEST_NAME) {
            throw new IOException("the name " + name + " is too long to send");
        }
        byte[] header = new byte[BLOCK];
        put(header, 0, name);
        put(header, 100, String.format(Locale.ROOT, "%07o\0%07o\0%07o\0%011o\0%011o", mode, 0, 0, size, 0));
        Arrays.fill(header, 148, 156, (byte) ' ');
        put(header, 156, "0");
        put(header, 257, "ustar");
        put(header, 263, "00");
        int sum = 0;
        for (byte b : header) {
            sum += b & 0xff;
        }
        put(header, 148, String.format(Locale.ROOT, "%06o\0", sum));
        out.write(header);
    }

    private static void put(byte[] header, int offset, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        System.arraycopy(bytes, 0, header, offset, bytes.length);
    }
}
