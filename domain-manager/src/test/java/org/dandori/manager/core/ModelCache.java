package org.dandori.manager.core;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;

/** A node's cache. Its limit is nothing, so whatever is not kept goes at the first chance. */
final class ModelCache {
    final String name;
    final boolean shares;
    final Set<String> digests = new HashSet<>();

    /** Checksums by job, and then by path. */
    final Map<String, Map<String, String>> kept = new HashMap<>();

    private final ModelFiles files;
    private boolean evicting;

    ModelCache(ModelFiles files, String name, boolean shares) {
        this.files = files;
        this.name = name;
        this.shares = shares;
    }

    void keep(String job, FileEntry file) {
        kept.computeIfAbsent(job, unused -> new HashMap<>()).put(file.path(), file.digest());
    }

    void restart() {
        kept.clear();
        evicting = false;
    }

    void receive(ToAgent message) {
        if (message instanceof ToAgent.Registered registered) {
            List<ToAgent.SoleCopies.OfJob> jobs = registered.soleCopies().jobs();
            jobs.forEach(job -> job.files().forEach(file -> keep(job.owner().job(), file)));
            kept.keySet().retainAll(jobs.stream().map(job -> job.owner().job()).toList());
            evicting = true;
        } else if (message instanceof ToAgent.ForgetJob forget) {
            kept.remove(forget.job());
        } else if (message instanceof ToAgent.AboutFiles about && about.order() instanceof FileOrder.Discard discard) {
            discard.files()
                    .forEach(file -> kept.getOrDefault(discard.owner().job(), new HashMap<>())
                            .remove(file.path()));
            if (shares) {
                files.folder.deleteUnchanged(
                        discard.files().stream().filter(FileEntry::isHome).toList());
            }
        } else {
            return;
        }
        for (String digest : evicting ? List.copyOf(digests) : List.<String>of()) {
            if (kept.values().stream().noneMatch(paths -> paths.containsValue(digest))) {
                digests.remove(digest);
                files.invariants.evicted(name, digest);
            }
        }
    }
}
