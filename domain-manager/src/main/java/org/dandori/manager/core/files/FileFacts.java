package org.dandori.manager.core.files;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.manager.core.lifecycle.Jobs;
import org.dandori.manager.core.state.JobEntry;
import org.dandori.manager.core.state.NodeEntry;
import org.dandori.manager.core.state.UserEntry;
import org.dandori.manager.core.state.World;

/** What the core knows that the moving of files depends on. Like {@link Domain}, it is for the core's thread. */
public final class FileFacts {
    private final World world;
    private final Jobs jobs;
    private final FileTracker tracker;

    public FileFacts(World world, Jobs jobs, FileTracker tracker) {
        this.world = world;
        this.jobs = jobs;
        this.tracker = tracker;
    }

    /**
     * A node that is up.
     *
     * @param local it runs in the manager's process
     */
    public record Site(String name, String group, boolean local, List<String> addresses) {}

    /**
     * @param sharing the nodes that saw the job's folder at submission
     * @param sites the nodes that are up and run this user's tasks, by name
     */
    public record Context(
            FileOrder.Owner owner, List<String> sharing, Map<String, Site> sites, List<FileEntry> files) {}

    /** For a user who has no job yet, or whose job has ended. */
    public Context ofUser(String name, String job, String folder, String mark) {
        UserEntry user = world.user(name);
        return new Context(
                new FileOrder.Owner(job, name, user.profile.get().account(), folder, mark),
                List.of(),
                sites(user),
                List.of());
    }

    /** Whether the domain has no node but the one in the manager's process, down or up. */
    public boolean alone() {
        return world.nodes.values().stream().allMatch(node -> node.inventory().local());
    }

    /** For a node that works on the job, with the known files that these paths or globs stand for; else empty. */
    public Optional<Context> ofNode(String node, String id, List<String> paths) {
        JobEntry job = jobs.active(id).orElse(null);
        NodeEntry asker = world.nodes.get(node);
        if (job == null
                || asker == null
                || !(tracker.of(job).prefetcher.hasTold(node)
                        || asker.runs.stream().anyMatch(run -> run.attempt.job.equals(job)))) {
            return Optional.empty();
        }
        List<FileEntry> files = new ArrayList<>(tracker.of(job).select(paths));
        for (String path : paths) {
            for (String above = FilePaths.parent(path); !above.isEmpty(); above = FilePaths.parent(above)) {
                // A folder that lies on nodes and has not been listed yet.
                FileEntry whole = tracker.of(job).get(above);
                if (whole != null && whole.lacksDigest()) {
                    files.add(whole);
                }
            }
        }
        return Optional.of(
                new Context(tracker.of(job).owner(), job.spec.knownOrigin().sharing(), sites(job.user), files));
    }

    /** To be asked before the job's folder is listed, and passed on with what was found. */
    public long arrivals(String id) {
        return jobs.active(id).map(job -> tracker.of(job).arrivals()).orElse(0L);
    }

    public boolean isActive(String id) {
        return jobs.active(id).isPresent();
    }

    /** Whether the job has these contents at these paths. */
    public boolean knows(String id, List<FileEntry> files) {
        JobEntry job = jobs.active(id).orElse(null);
        return job != null
                && files.stream().allMatch(file -> {
                    FileEntry known = tracker.of(job).get(file.path());
                    return known != null && known.digest().equals(file.digest());
                });
    }

    private Map<String, Site> sites(UserEntry user) {
        Map<String, Site> sites = new LinkedHashMap<>();
        for (NodeEntry node : world.nodes.values()) {
            if (node.up() && node.accepts(user)) {
                sites.put(
                        node.name,
                        new Site(
                                node.name,
                                node.group(),
                                node.inventory().local(),
                                node.inventory().addresses()));
            }
        }
        return sites;
    }

    /** The user's jobs whose outputs have yet to reach that folder, or any for an empty one. */
    public List<FileRequest.Undelivered> undelivered(String user, String folder) {
        return tracker.conflicts.undelivered(world.user(user), folder);
    }

    public double now() {
        return world.now;
    }
}
