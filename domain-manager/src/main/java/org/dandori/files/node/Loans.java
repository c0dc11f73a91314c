package org.dandori.files.node;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.dandori.files.ContentStore;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.jspecify.annotations.Nullable;

/**
 * Moves a content from the cache into a private folder, which saves writing it twice, and takes it back afterwards. A
 * hard link would not do: the task could write into the cache through it, and gzip refuses a file with two names.
 *
 * <p>Nothing is trusted that a task has had: it is read again before its next use. So a content is lent only once, and
 * one that many tasks read is copied for the others.
 */
final class Loans {
    /** A smaller file is copied about as quickly as it is moved there and back. */
    private static final long WORTHWHILE_BYTES = 4 << 20;

    private static final int MOST_REMEMBERED = 100_000;

    private final ContentStore store;
    private final Map<Key, Path> out = new ConcurrentHashMap<>();
    private final Set<Key> lentBefore = new HashSet<>();

    private record Key(String user, String digest) {}

    Loans(ContentStore store) {
        this.store = store;
    }

    /**
     * Puts the file there, unless anything but the caller's pin needs it in the cache, or the manager could not send it
     * again. The place must be this account's, and on the cache's disk.
     */
    synchronized boolean lend(String user, FileEntry file, Path place) throws IOException {
        Key key = new Key(user, file.digest());
        if (file.size() < WORTHWHILE_BYTES
                || !file.holders().contains(FileEntry.MANAGER)
                || lentBefore.contains(key)
                || !store.moveOut(user, file.digest(), place)) {
            return false;
        }
        if (lentBefore.size() == MOST_REMEMBERED) {
            lentBefore.clear();
        }
        lentBefore.add(key);
        out.put(key, place);
        return true;
    }

    /** As {@link ContentStore#has}, but a content that is lent is first copied back, if its task has not changed it. */
    boolean has(String user, FileEntry file) throws IOException {
        FileRequest.Content content = FileRequest.Content.of(file);
        if (store.has(user, content)) {
            return true;
        }
        Path place = placeOf(new Key(user, file.digest()));
        if (place == null || !Files.isRegularFile(place, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(place)) {
            store.intake().put(user, List.of(content), in, false);
            return true;
        } catch (IOException changed) {
            out.remove(new Key(user, file.digest()));
            return false;
        }
    }

    private synchronized @Nullable Path placeOf(Key key) {
        return out.get(key);
    }

    /**
     * Ends the loans to a folder that is about to be removed.
     *
     * @param untouched whether a path in it still has the very file that was put there
     */
    void takeBack(Path folder, Predicate<String> untouched) {
        out.forEach((key, place) -> {
            try {
                if (place.startsWith(folder)
                        && untouched.test(folder.relativize(place).toString())) {
                    store.moveIn(key.user(), key.digest(), place);
                }
            } catch (IOException stuck) {
                // It goes with the folder, and is fetched again when it is needed.
            }
        });
        out.values().removeIf(place -> place.startsWith(folder));
    }
}
