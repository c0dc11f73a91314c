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

    private final OutputTree tree;

    OutputLock(OutputTree tree) {
        this.tree = tree;
    }

    void run(Rights.Step work) throws IOException {
        call(() -> {
            work.run();
            return tree;
        });
    }

    <T> T call(Rights.Action<T> work) throws IOException {
        int turn = Math.floorMod(tree.key.hashCode(), TURNS.length);
        Path lock = tree.root.resolve(FilePaths.OWN + "/locks/" + turn);
        if (!Files.isDirectory(lock.resolveSibling(""))) {
            OwnFolder.make(lock.resolveSibling(""));
        }
        synchronized (TURNS[turn]) {
            // A run that is being stopped must still put things back, and an interruption would close the file.
            boolean interrupted = Thread.interrupted();
            try (FileChannel file = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock(file);
                return work.run();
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
