package org.dandori.internal.folder.outputs;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.dandori.internal.folder.OwnFolder;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.paths.FilePaths;

/** Lets one thread of one process at a time move an output's files. It must not be taken twice over. */
final class OutputLock {
    /** A file's lock belongs to the whole process, so its threads must take turns for it too. */
    private static final Object[] TURNS = Stream.generate(Object::new).limit(16).toArray();

    private static final Object DELIVERIES = new Object();

    private final Path lock;
    private final Object turn;

    OutputLock(OutputTree tree) {
        this(tree.root, Math.floorMod(tree.key.hashCode(), TURNS.length));
    }

    private OutputLock(Path root, int number) {
        this(root, Integer.toString(number), TURNS[number]);
    }

    private OutputLock(Path root, String name, Object turn) {
        lock = root.resolve(FilePaths.OWN + "/locks/" + name);
        this.turn = turn;
    }

    /** An output's lock may be taken while this one is held, and not the other way round. */
    static OutputLock ofDeliveries(Path root) {
        return new OutputLock(root, "deliveries", DELIVERIES);
    }

    interface Locked<T> {
        T run(FileChannel file) throws IOException;
    }

    /** False in a folder that is read-only or full. */
    boolean canBeTaken() {
        try {
            return Files.isWritable(lock) || withFile(file -> true);
        } catch (IOException unwritable) {
            return false;
        }
    }

    void run(Rights.Step work) throws IOException {
        call(() -> {
            work.run();
            return lock;
        });
    }

    <T> T call(Rights.Action<T> work) throws IOException {
        return withFile(file -> work.run());
    }

    <T> T withFile(Locked<T> work) throws IOException {
        if (!Files.isDirectory(lock.resolveSibling(""))) {
            OwnFolder.make(lock.resolveSibling(""));
        }
        synchronized (turn) {
            // A run that is being stopped must still put things back, and an interruption would close the file.
            boolean interrupted = Thread.interrupted();
            try (FileChannel file = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock(file);
                return work.run(file);
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    private static void lock(FileChannel file) {
        try {
            file.lock();
        } catch (IOException noLocksThere) {
            // The manager lets one attempt have an output at a time, so only ranks could now get in each other's way.
        }
    }
}
