package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.process.Account;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;
import org.jspecify.annotations.Nullable;

/**
 * The node's cache of unpacked images, apart for each user. A folder is its user's. It counts only once the agent's own
 * note lies beside it, which is written last and removed first. Any thread may use it.
 */
final class UnpackedImages {
    private static final String NOTE = ".json";

    /** Under accounts they lie in /var/tmp, from which a system may delete single files after thirty days. */
    private static final Duration LONGEST_LIFE = Duration.ofDays(14);

    private final Path folder;
    private final RuntimeCalls calls;

    /** By name: those that are being made, used or removed. */
    private final Map<String, Held> held = new HashMap<>();

    /** The file's own time is that of the image's last use. */
    record Note(long bytes, long madeMillis) {}

    /** Fills a new folder of the user's, and says how many bytes it then holds. */
    interface Unpacking {
        long into(Path folder) throws IOException, RunException, InterruptedException;
    }

    private static final class Held {
        final ReentrantLock changing = new ReentrantLock();
        int holders;
    }

    /** Keeps an image from being removed until it is closed. */
    final class Use implements AutoCloseable {
        private final String name;
        private final Held state;
        private final boolean first;

        private Use(String name) {
            this.name = name;
            synchronized (held) {
                state = held.computeIfAbsent(name, unused -> new Held());
                first = state.holders++ == 0;
                if (first) {
                    state.changing.lock();
                }
            }
        }

        Path folder() {
            return folder.resolve(name);
        }

        private Path note() {
            return folder.resolve(name + NOTE);
        }

        private void remove() throws IOException {
            Files.deleteIfExists(note());
            calls.remove(folder());
        }

        private void unlock() {
            if (state.changing.isHeldByCurrentThread()) {
                state.changing.unlock();
            }
        }

        @Override
        public void close() {
            unlock();
            synchronized (held) {
                if (--state.holders == 0) {
                    held.remove(name);
                }
            }
        }
    }

    UnpackedImages(Path folder, RuntimeCalls calls) {
        this.folder = folder;
        this.calls = calls;
    }

    /** @param identity the same only for the same contents */
    Use obtain(Assignment run, String identity, Unpacking unpacking)
            throws IOException, RunException, InterruptedException {
        Account account = run.account();
        Use use = new Use(prefix(run.job().user())
                + Digests.of((account == null ? "" : account.uid()) + " " + identity)
                        .substring(0, 32));
        boolean ready = false;
        try {
            if (!use.first) {
                use.state.changing.lockInterruptibly();
            }
            Optional<Note> note = read(use.note());
            boolean fresh = note.isEmpty() || !Files.isDirectory(use.folder()) || (use.first && isOld(note.get()));
            if (fresh) {
                make(use, account, unpacking);
            }
            Files.setLastModifiedTime(use.note(), FileTime.from(Instant.now()));
            use.unlock();
            if (fresh) {
                trim();
            }
            ready = true;
            return use;
        } finally {
            if (!ready) {
                use.close();
            }
        }
    }

    /** For an image that a container is using already. */
    Use hold(String name) {
        Use use = new Use(name);
        use.unlock();
        return use;
    }

    private void make(Use use, @Nullable Account account, Unpacking unpacking)
            throws IOException, RunException, InterruptedException {
        use.remove();
        boolean made = false;
        try {
            long bytes = unpacking.into(RuntimeCalls.create(use.folder(), account));
            PrivateFiles.write(use.note(), new Note(bytes, System.currentTimeMillis()));
            made = true;
        } finally {
            if (!made) {
                use.remove();
            }
        }
    }

    /** Removes what is unfinished or old, and then the least recently used, down to the limit of the node's file cache. */
    void trim() throws IOException {
        long room = ContentStore.limitFor(folder, ContentStore.configuredLimit());
        List<String> names = new ArrayList<>(names());
        Map<String, Long> used = new HashMap<>();
        names.forEach(
                name -> used.put(name, folder.resolve(name + NOTE).toFile().lastModified()));
        names.sort(Comparator.comparing(used::get, Comparator.reverseOrder()));
        for (String name : names) {
            try (Use use = new Use(name)) {
                Optional<Note> note = read(use.note());
                long bytes = note.map(Note::bytes).orElse(0L);
                if (use.first && (note.isEmpty() || isOld(note.get()) || bytes > room)) {
                    use.remove();
                } else {
                    room -= bytes;
                }
            }
        }
    }

    /** Removes those of a user's images that no task is in, and says how large they are. */
    long clear(String user, boolean dryRun) throws IOException {
        long bytes = 0;
        for (String name : names()) {
            try (Use use = new Use(name)) {
                if (use.first && name.startsWith(prefix(user))) {
                    bytes += read(use.note()).map(Note::bytes).orElse(0L);
                    if (!dryRun) {
                        use.remove();
                    }
                }
            }
        }
        return bytes;
    }

    private List<String> names() throws IOException {
        return Disk.children(folder).stream()
                .filter(Files::isDirectory)
                .map(image -> String.valueOf(image.getFileName()))
                .toList();
    }

    private static Optional<Note> read(Path note) {
        try {
            return PrivateFiles.read(note, Note.class);
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    private static boolean isOld(Note note) {
        return System.currentTimeMillis() - note.madeMillis() > LONGEST_LIFE.toMillis();
    }

    private static String prefix(String user) {
        return Digests.of(user).substring(0, 16) + "-";
    }
}
