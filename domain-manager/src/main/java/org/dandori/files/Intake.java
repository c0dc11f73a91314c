package org.dandori.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.Syncs;
import org.dandori.internal.protocol.files.FileRequest;

/** The ways into a {@link ContentStore}. A content gets its name only once it is whole and right. */
public final class Intake {
    private final ContentStore store;

    Intake(ContentStore store) {
        this.store = store;
    }

    /**
     * Reads contents that come end to end. Those before a fault are kept.
     *
     * @param durable return only once they are on the disk
     */
    public void put(String user, List<FileRequest.Content> contents, InputStream in, boolean durable)
            throws IOException {
        int from = 0;
        long bytes = 0;
        for (int to = 1; to <= contents.size(); to++) {
            bytes += contents.get(to - 1).size();
            if (bytes >= Syncs.LARGE_BYTES || to == contents.size()) {
                putTogether(user, contents.subList(from, to), bytes, in, durable);
                from = to;
                bytes = 0;
            }
        }
        if (durable) {
            syncNames(user);
        }
    }

    /** They share one look at the free space, and one wait for the disk. */
    private void putTogether(
            String user, List<FileRequest.Content> contents, long bytes, InputStream in, boolean durable)
            throws IOException {
        String stem = store.draft(bytes) + "-";
        Map<Path, FileRequest.Content> whole = new LinkedHashMap<>();
        store.countArriving(user, bytes);
        try {
            for (FileRequest.Content content : contents) {
                Path draft = Path.of(stem + whole.size());
                Digests.require(write(draft, in, content.size(), durable), content);
                whole.put(draft, content);
            }
        } finally {
            store.countArriving(user, -bytes);
            Path.of(stem + whole.size()).toFile().delete();
            enter(user, whole, durable);
        }
    }

    /** Returns the digest. A small file is not synced yet. */
    private static String write(Path draft, InputStream in, long size, boolean durable) throws IOException {
        try (FileChannel out = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            Rights.Action<String> copying = () -> Digests.copy(in, Channels.newOutputStream(out), size);
            return durable && size >= Syncs.LARGE_BYTES ? Syncs.whileWriting(out, copying) : copying.run();
        }
    }

    private void enter(String user, Map<Path, FileRequest.Content> drafts, boolean durable) throws IOException {
        try {
            if (durable) {
                Syncs.force(List.copyOf(drafts.keySet()), Rights.OWN);
            }
            store.enter(user, drafts, true);
        } catch (IOException | RuntimeException e) {
            drafts.keySet().forEach(draft -> draft.toFile().delete());
            throw e;
        }
    }

    /** Makes the names of the user's contents durable too. */
    public void syncNames(String user) throws IOException {
        try (FileChannel names = FileChannel.open(store.madeShelf(user))) {
            names.force(true);
        }
    }

    /**
     * Takes in a file of unknown content, pinned, and returns its digest.
     *
     * @param durable return only once it is on the disk
     */
    public String add(ContentStore.Pin pin, InputStream in, long size, boolean durable) throws IOException {
        Path draft = store.draft(size);
        store.countArriving(pin.user, size);
        try {
            String digest = enter(pin, draft, write(draft, in, size, durable), size, durable);
            if (durable) {
                syncNames(pin.user);
            }
            return digest;
        } finally {
            store.countArriving(pin.user, -size);
            draft.toFile().delete();
        }
    }

    /** As {@link #add} without a copy, for a file of this account's on this disk that nothing will write again. */
    public String link(ContentStore.Pin pin, Path file, long size) throws IOException {
        String digest;
        try (InputStream in = Files.newInputStream(file)) {
            digest = Digests.copy(in, OutputStream.nullOutputStream(), size);
        }
        return link(pin, file, new FileRequest.Content(digest, size));
    }

    /** The same, for a file that has just been read. */
    public String link(ContentStore.Pin pin, Path file, FileRequest.Content content) throws IOException {
        pin.add(content.digest());
        store.link(pin.user, file, content);
        return content.digest();
    }

    private String enter(ContentStore.Pin pin, Path draft, String digest, long size, boolean durable)
            throws IOException {
        pin.add(digest);
        enter(pin.user, Map.of(draft, new FileRequest.Content(digest, size)), durable);
        return digest;
    }
}
