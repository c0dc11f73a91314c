package org.dandori.manager.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.sqlite.SQLiteJDBCLoader;
import org.sqlite.util.LibraryLoaderUtil;

/** Unpacks SQLite once. Left alone, its driver does so into /tmp at every start, and leaves the copy after a kill. */
public final class NativeLibrary {
    private static final String PROPERTY = "org.sqlite.lib.path";

    private NativeLibrary() {}

    public static synchronized void keepIn(Path cache) throws IOException {
        if (System.getProperty(PROPERTY) != null) {
            return;
        }
        Path folder = cache.resolve("sqlite-" + SQLiteJDBCLoader.getVersion() + "-" + System.getProperty("os.arch"));
        Path library = folder.resolve(LibraryLoaderUtil.getNativeLibName());
        if (!Files.exists(library)) {
            String resource = LibraryLoaderUtil.getNativeLibResourcePath() + "/" + library.getFileName();
            try (InputStream in = SQLiteJDBCLoader.class.getResourceAsStream(resource)) {
                if (in == null) {
                    throw new IOException("SQLite is not built for this platform: no " + resource);
                }
                PrivateFiles.write(library, in.readAllBytes());
            }
        }
        // The driver's second choice.
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        if (forbidsPrograms(folder) && forbidsPrograms(temporary)) {
            throw new IOException("cannot load SQLite, since both " + cache + " and " + temporary
                    + " are mounted with noexec; set " + Home.VARIABLE + " to a local folder where programs may run");
        }
        System.setProperty(PROPERTY, folder.toString());
    }

    private static boolean forbidsPrograms(Path folder) {
        try {
            Path probe = Files.createTempFile(
                    folder,
                    "dandori",
                    null,
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            boolean forbidden = !Files.isExecutable(probe);
            Files.delete(probe);
            return forbidden;
        } catch (IOException fullOrReadOnly) {
            return false;
        }
    }
}
