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
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.wire.Client;

/** Sends contents to the manager, each once. */
public final class Uploads {
    /** From this size on, taking a file's checksum before it is sent would be a wait of its own. */
    public static final long UNSUMMED_BYTES = 8 << 20;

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

    /**
     * Sends a large file of which no checksum is known, and has the manager take that.
     *
     * @param begun hears when the bytes are about to go
     * @return empty if the file must be summed and {@link #send sent} in the usual way, which reports any fault too
     */
    public static Optional<FileRequest.Content> sendUnsummed(
            Client client, String job, String pin, Folder folder, FileEntry file, Runnable begun) throws IOException {
        if (file.size() < UNSUMMED_BYTES
                || !Ability.UNSUMMED.isIn(client.welcome().abilities())) {
            return Optional.empty();
        }
        String stamp = folder.stamp(file.path());
        FileChannel in;
        try {
            in = folder.open(file.path());
        } catch (IOException unreadable) {
            return Optional.empty();
        }
        try (in) {
            long size = in.size();
            CRC32C crc = new CRC32C();
            FileRequest.Summed summed = client.upload(new FileRequest.PutUnsummed(job, pin, size), out -> {
                begun.run();
                copy(in, new CheckedOutputStream(out, crc), size);
            });
            boolean sound =
                    summed.crc() == crc.getValue() && size == file.size() && stamp.equals(folder.stamp(file.path()));
            return sound ? Optional.of(new FileRequest.Content(summed.digest(), size)) : Optional.empty();
        } catch (RefusedException refused) {
            return Optional.empty();
        }
    }

    /**
     * As {@link #sendUnsummed} for those of a job's files whose checksums its folder does not remember. It then does.
     *
     * @param told hears how many bytes are about to go, at most
     */
    public static void sendUnsummed(Client client, Folder folder, List<FileEntry> files, Consumer<Long> told)
            throws IOException {
        List<FileEntry> unsummed = files.stream()
                .filter(file -> file.size() >= UNSUMMED_BYTES && !folder.remembers(file.path()))
                .toList();
        AtomicBoolean begun = new AtomicBoolean();
        for (int i = 0; i < unsummed.size(); i++) {
            List<FileEntry> left = unsummed.subList(i, unsummed.size());
            String path = left.get(0).path();
            String stamp = folder.stamp(path);
            sendUnsummed(client, "", "", folder, left.get(0), () -> {
                        if (!begun.getAndSet(true)) {
                            told.accept(left.stream().mapToLong(FileEntry::size).sum());
                        }
                    })
                    .ifPresent(content -> folder.remember(path, stamp, content.digest()));
        }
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
