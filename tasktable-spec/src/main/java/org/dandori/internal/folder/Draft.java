package org.dandori.internal.folder;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.home.Home;

/**
 * A file that is being written, which others can tell from one whose writer was killed. The writer locks it, and its name
 * says which machine that is: not every network file system carries locks from one machine to another.
 */
final class Draft implements Closeable {
    /** How long a draft from another machine must lie untouched. The clocks need agree only roughly. */
    private static final Duration FOREIGN_PATIENCE = Duration.ofDays(1);

    private static final Pattern NAME = Pattern.compile("([0-9a-f]{8})-([0-9a-f]{8})-[0-9a-f]{16}(\\.[a-z]+)?");
    private static final String HOST = brief(Home.hostName());
    private static final String BOOT = brief(FolderMark.BOOT);
    private static final int MOST_TRIES = 10;

    /** Closing any descriptor of a file drops the process's lock on it, so these are never opened a second time. */
    private static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel channel;

    private Draft(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    private static String brief(String text) {
        return HexFormat.of().toHexDigits(text.hashCode());
    }

    /** Makes the folder too, and again if another process removes it for being empty. */
    static Draft create(Path folder, String suffix) throws IOException {
        for (int tries = 1; ; tries++) {
            String name = HOST + "-" + BOOT + "-"
                    + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()) + suffix;
            OPEN.add(name);
            try {
                return lock(folder.resolve(name));
            } catch (IOException e) {
                OPEN.remove(name);
                if (!(e instanceof NoSuchFileException) || tries == MOST_TRIES) {
                    throw e;
                }
                OwnFolder.make(folder);
            }
        }
    }

    private static Draft lock(Path path) throws IOException {
        FileChannel channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        boolean locked = true;
        try {
            locked = channel.tryLock() != null;
        } catch (IOException noLocksHere) {
            // Those who look cannot lock it either, and go by its age.
        }
        if (!locked || !Files.exists(path)) {
            channel.close();
            throw new NoSuchFileException(path.toString(), null, "it was cleared before it could be locked");
        }
        return new Draft(path, channel);
    }

    Path path() {
        return path;
    }

    void append(byte[] bytes) throws IOException {
        for (ByteBuffer buffer = ByteBuffer.wrap(bytes); buffer.hasRemaining(); ) {
            channel.write(buffer);
        }
    }

    /** What an abandoned draft stands for besides itself. */
    interface Companions {
        List<Path> of(Path draft, FileChannel content) throws IOException;
    }

    /** Deletes the file and its companions if it is a draft whose writer is certainly gone. */
    static void clearIfAbandoned(Path path, Companions companions) throws IOException {
        String name = String.valueOf(path.getFileName());
        Matcher parts = NAME.matcher(name);
        if (!parts.matches() || !Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS) || !OPEN.add(name)) {
            return;
        }
        try (FileChannel channel = FileChannel.open(path)) {
            // The same kernel sees the writer's lock. So does the same machine after a reboot, in that there is none.
            boolean certain = parts.group(2).equals(BOOT) || parts.group(1).equals(HOST);
            try {
                if (channel.tryLock(0, Long.MAX_VALUE, true) == null) {
                    return;
                }
            } catch (IOException noLocksHere) {
                certain = false;
            }
            List<Path> all = new ArrayList<>(companions.of(path, channel));
            all.add(path);
            if (certain || !isRecent(all)) {
                for (Path each : all) {
                    Disk.deleteTree(each);
                }
            }
        } finally {
            OPEN.remove(name);
        }
    }

    private static boolean isRecent(List<Path> trees) throws IOException {
        long since = System.currentTimeMillis() - FOREIGN_PATIENCE.toMillis();
        for (Path tree : trees) {
            if (Files.exists(tree, LinkOption.NOFOLLOW_LINKS)
                    && (Files.getLastModifiedTime(tree, LinkOption.NOFOLLOW_LINKS)
                                            .toMillis()
                                    > since
                            || (Files.isDirectory(tree, LinkOption.NOFOLLOW_LINKS) && isRecent(Disk.children(tree))))) {
                return true;
            }
        }
        return false;
    }

    /** Deletes it, unless it has been renamed. It is closed first, as NFS keeps a deleted file that is open. */
    @Override
    public void close() throws IOException {
        try {
            channel.close();
            Files.deleteIfExists(path);
        } finally {
            OPEN.remove(String.valueOf(path.getFileName()));
        }
    }
}
