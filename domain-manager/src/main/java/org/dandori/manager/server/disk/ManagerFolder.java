package org.dandori.manager.server.disk;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.home.ProcessLock;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.store.Store;

/** Where a manager keeps its state in a home. */
public final class ManagerFolder {
    /** Also names its lock and its socket in the home. */
    public static final String NAME = "manager";

    public static final String DATA = Store.DATA;
    public static final String SCRATCH = "scratch";
    public static final String FOUNDER_TOKEN = "founder";

    private ManagerFolder() {}

    public static ProcessLock lock(Home home) throws IOException {
        return ProcessLock.tryAcquire(home.lockFile(NAME))
                .orElseThrow(() -> new RefusedException(
                        Code.CONFLICT, "this account's manager is running; 'dandori domain stop' stops it"));
    }

    /** Renames the folder, if there is one, and returns its new name. No manager may be running. */
    public static Optional<Path> setAside(Home home) throws IOException {
        Path folder = home.local().resolve(NAME);
        return Files.exists(folder)
                ? Optional.of(Files.move(folder, folder.resolveSibling(NAME + ".before-" + System.currentTimeMillis())))
                : Optional.empty();
    }

    /** The name of the token of a node that runs in the manager's process. */
    public static String nodeToken(String node) {
        return "node-" + node;
    }

    public static boolean hasOwnToken(Path folder, String name) {
        return Files.exists(tokenFile(folder, name));
    }

    public static Path tokenFile(Path folder, String name) {
        return folder.resolve(DATA).resolve("tokens").resolve(name);
    }

    /** A token that the manager's own account keeps, and that a backup brings along. */
    public static String ownToken(Path folder, String name) throws IOException {
        Path file = tokenFile(folder, name);
        if (!Files.exists(file)) {
            PrivateFiles.write(file, Secrets.fresh().getBytes(StandardCharsets.UTF_8));
        }
        return Files.readString(file);
    }
}
