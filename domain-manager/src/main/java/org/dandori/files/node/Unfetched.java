package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.dandori.agent.extension.Host;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.protocol.files.FileEntry;

/** Notes the undeclared files that were too large for the manager. The cache has their only copy, so `clean` spares them. */
record Unfetched(Host host) {
    void note(String user, List<FileEntry> files) throws IOException {
        for (FileEntry file : files) {
            Files.write(Files.createDirectories(folder(user)).resolve(file.digest()), new byte[0]);
        }
    }

    /** Their checksums. The notes of those that have been evicted are deleted. */
    Set<String> of(String user, ContentStore store) throws IOException {
        Set<String> digests = new HashSet<>();
        for (Path note : Files.isDirectory(folder(user)) ? Disk.children(folder(user)) : List.<Path>of()) {
            String digest = String.valueOf(note.getFileName());
            if (store.holds(user, digest)) {
                digests.add(digest);
            } else {
                Files.deleteIfExists(note);
            }
        }
        return digests;
    }

    private Path folder(String user) {
        return host.folder("unfetched").resolve(Digests.of(user).substring(0, 16));
    }
}
