package org.dandori.internal.folder;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;

/** Sends contents to the manager, each once. */
public final class Uploads {
    private Uploads() {}

    /** Where a file's bytes are. */
    public interface Opener {
        FileChannel open(FileEntry file) throws IOException;
    }

    /**
     * Sends those that the manager lacks.
     *
     * @param pin as in {@link FileRequest.Lacking}
     * @param told hears how many bytes are about to go
     */
    public static void send(
            Client client, String job, String pin, List<FileEntry> files, Opener opener, Consumer<Long> told)
            throws IOException {
        Map<FileRequest.Content, FileEntry> byContent = new LinkedHashMap<>();
        files.stream()
                .filter(file -> !file.isFolder())
                .forEach(file -> byContent.putIfAbsent(FileRequest.Content.of(file), file));
        List<FileRequest.Content> lacking = new ArrayList<>();
        for (List<FileRequest.Content> batch : batches(List.copyOf(byContent.keySet()))) {
            lacking.addAll(client.call(new FileRequest.Lacking(job, pin, batch)).contents());
        }
        told.accept(lacking.stream().mapToLong(FileRequest.Content::size).sum());
        for (List<FileRequest.Content> batch : batches(lacking)) {
            client.upload(new FileRequest.PutContents(job, pin, batch), out -> {
                for (FileRequest.Content content : batch) {
                    try (FileChannel in = opener.open(Objects.requireNonNull(byContent.get(content)))) {
                        copy(in, out, content.size());
                    }
                }
            });
        }
    }

    /**
     * Sends files of a folder, whose checksums were taken earlier. Faults of the files are the user's to mend, and must not
     * look like those of the connection.
     *
     * @throws InputException if one cannot be read, or no longer has its size
     */
    public static void send(Client client, String job, String pin, List<FileEntry> files, Folder folder)
            throws IOException {
        send(client, job, pin, files, file -> openUnchanged(folder, file), bytes -> {});
    }

    private static FileChannel openUnchanged(Folder folder, FileEntry file) {
        try {
            FileChannel in = folder.open(file.path());
            if (in.size() == file.size()) {
                return in;
            }
            in.close();
        } catch (IOException e) {
            throw new InputException(
                    "cannot read the input " + Printable.quote(file.path()) + ": " + Printable.line(Disk.explain(e)),
                    e);
        }
        throw new InputException("the input " + Printable.quote(file.path()) + " changed while it was being sent");
    }

    /** Exactly that many bytes. The receiver takes the checksum. */
    public static void copy(FileChannel in, OutputStream out, long size) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(size, 128 * 1024));
        for (long left = size; left > 0; left -= buffer.position()) {
            if (in.read(buffer.clear().limit((int) Math.min(left, buffer.capacity()))) < 0) {
                throw new EOFException("a file shrank while it was being sent");
            }
            out.write(buffer.array(), 0, buffer.position());
        }
    }

    public static <T> List<List<T>> batches(List<T> all) {
        List<List<T>> batches = new ArrayList<>();
        for (int from = 0; from < all.size(); from += FileRequest.BATCH) {
            batches.add(all.subList(from, Math.min(all.size(), from + FileRequest.BATCH)));
        }
        return batches;
    }
}
