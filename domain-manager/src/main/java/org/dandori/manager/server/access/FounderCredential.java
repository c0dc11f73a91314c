package org.dandori.manager.server.access;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.wire.Secrets;
import org.dandori.manager.core.output.Change;
import org.dandori.manager.server.disk.ManagerFolder;
import org.dandori.manager.store.AuditLog;
import org.dandori.manager.store.Keys;
import org.dandori.manager.store.ServerChange;
import org.dandori.manager.store.Store;

/**
 * The token in the founder's home. It is a file, so it cannot change in one transaction with the store. The hash of
 * the one before it therefore lies beside it, and each start finishes a rotation that a crash cut short.
 */
public final class FounderCredential {
    private final Path file;
    private final Path earlierFile;
    private final Store store;
    private final String founder;
    private volatile String token;

    public FounderCredential(Path managerFolder, Store store, String founder, String token) {
        file = ManagerFolder.tokenFile(managerFolder, ManagerFolder.FOUNDER_TOKEN);
        earlierFile = file.resolveSibling("earlier-founder-hash");
        this.store = store;
        this.founder = founder;
        this.token = token;
    }

    public String token() {
        return token;
    }

    /** Makes a new token good. The old one stays good until {@link #voidEarlier}, so that the home can follow. */
    public void replace() throws IOException {
        voidEarlier();
        String fresh = Secrets.fresh();
        PrivateFiles.write(earlierFile, Secrets.hash(token).getBytes(StandardCharsets.UTF_8));
        PrivateFiles.write(file, fresh.getBytes(StandardCharsets.UTF_8));
        store.keys().add(new Keys.Key(Secrets.hash(fresh), Keys.Kind.USER, founder, founder));
        token = fresh;
    }

    public void voidEarlier() throws IOException {
        Optional<String> earlier =
                Files.exists(earlierFile) ? Optional.of(Files.readString(earlierFile)) : Optional.empty();
        Optional<String> left = earlier.filter(hash -> !hash.equals(Secrets.hash(token))
                && store.keys().credential(hash).isPresent());
        left.ifPresent(hash -> store.commit(List.of(
                new ServerChange.DeleteCredential(hash),
                new Change.AddAudit(AuditLog.entry(Audit.MANAGER, "revoke earlier login", founder, Map.of())))));
    }
}
