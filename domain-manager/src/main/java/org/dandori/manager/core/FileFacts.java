package org.dandori.manager.core;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.internal.folder.FilePaths;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.protocol.job.Origin;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/** What the core knows that the moving of files depends on. Like {@link Domain}, it is for the core's thread. */
public final class FileFacts {
    private final World world;

    FileFacts(World world) {
        this.world = world;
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
                new FileOrder.Owner(job, name, user.profile.account(), folder, mark),
                List.of(),
                sites(user),
                List.of());
    }

    /** Whether the domain has no node but the one in the manager's process, down or up. */
    public boolean alone() {
        return world.nodes.values().stream().allMatch(node -> node.inventory.local());
    }

    /** For a node that works on the job, with the known files that these paths or globs stand for; else empty. */
    public Optional<Context> ofNode(String node, String id, List<String> paths) {
        JobEntry job = active(id);
        NodeEntry asker = world.nodes.get(node);
        if (job == null
                || asker == null
                || !(job.catalog.prefetcher.hasTold(node)
                        || asker.runs.stream().anyMatch(run -> run.attempt.job.equals(job)))) {
            return Optional.empty();
        }
        List<FileEntry> files = new ArrayList<>(job.catalog.select(paths));
        for (String path : paths) {
            for (String above = FilePaths.parent(path); !above.isEmpty(); above = FilePaths.parent(above)) {
                // A folder that lies on nodes and has not been listed yet.
                FileEntry whole = job.catalog.get(above);
                if (whole != null && whole.lacksDigest()) {
                    files.add(whole);
                }
            }
        }
        return Optional.of(
                new Context(job.catalog.owner(), job.spec.knownOrigin().sharing(), sites(job.user), files));
    }

    public boolean isActive(String id) {
        return active(id) != null;
    }

    /** Whether the job has these contents at these paths. */
    public boolean knows(String id, List<FileEntry> files) {
        JobEntry job = active(id);
        return job != null
                && files.stream().allMatch(file -> {
                    FileEntry known = job.catalog.get(file.path());
                    return known != null && known.digest().equals(file.digest());
                });
    }

    private Map<String, Site> sites(UserEntry user) {
        Map<String, Site> sites = new LinkedHashMap<>();
        for (NodeEntry node : world.nodes.values()) {
            if (node.up() && node.accepts(user)) {
                sites.put(
                        node.name,
                        new Site(node.name, node.group(), node.inventory.local(), node.inventory.addresses()));
            }
        }
        return sites;
    }

    private @Nullable JobEntry active(String id) {
        return world.jobs.summary(id) == null
                ? null
                : Optional.ofNullable(world.jobs.use(id))
                        .filter(world.active::contains)
                        .orElse(null);
    }

    void handle(Event.AboutFiles event) {
        if (event instanceof Event.LinkMeasured measured) {
            NodeEntry node = world.nodes.get(measured.node());
            if (node != null) {
                node.bandwidth = measured.bandwidth();
                node.sample = node.sample.withBandwidth(node.bandwidth);
                world.schedulers.nodeChanged(node);
            }
        } else if (event instanceof Event.PinsWanted) {
            world.pins.repeat();
        } else if (event instanceof Event.FilesExpected expected) {
            Optional.ofNullable(world.jobs.use(expected.job())).ifPresent(job -> job.pins.expect(expected));
        } else if (event instanceof Event.UploadDelayed delayed) {
            Optional.ofNullable(active(delayed.job())).ifPresent(job -> job.pins.delayed(delayed));
        } else if (event instanceof Event.FilesFound found) {
            Optional.ofNullable(active(found.job())).ifPresent(job -> job.catalog.learn(found.files()));
        } else if (event instanceof Event.FolderSeen seen) {
            Optional.ofNullable(active(seen.job())).ifPresent(job -> addSharer(job, seen.node()));
        } else if (event instanceof Event.FilesCopied copied) {
            Optional.ofNullable(active(copied.job()))
                    .ifPresent(job -> job.catalog.copied(copied.holder(), copied.files()));
        }
    }

    private void addSharer(JobEntry job, String node) {
        Origin was = job.spec.origin();
        if (was != null && !was.sharing().contains(node)) {
            world.jobs.setOrigin(
                    job,
                    job.spec.folderMark(),
                    new Origin(
                            Stream.concat(was.sharing().stream(), Stream.of(node))
                                    .toList(),
                            was.programs(),
                            was.reading()));
        }
    }

    /** The user's jobs whose outputs have yet to reach that folder, or any for an empty one. */
    public List<FileRequest.Undelivered> undelivered(String user, String folder) {
        return world.overlaps.undelivered(world.user(user), folder);
    }

    public double now() {
        return world.now;
    }

    /** A job's files are its owner's alone; not even an admin lists them. */
    void answer(long ticket, Caller caller, FileRequest<?> request) {
        String id =
                request instanceof FileRequest.ListFiles list ? list.job() : ((FileRequest.Delivered) request).job();
        JobSummary summary = world.jobs.summary(id);
        boolean ownTask = caller instanceof Caller.OfTask task && task.job().equals(id);
        if (summary == null || !(ownTask || caller.equals(new Caller.OfUser(summary.user())))) {
            throw Refusals.notFound("you have no job " + Printable.quote(id));
        }
        JobEntry job = world.jobs.use(id);
        if (job == null) {
            world.outbox.add(new Effect.Load(ticket, id));
        } else if (request instanceof FileRequest.ListFiles list) {
            world.outbox.add(new Effect.Reply(ticket, job.catalog.list(list)));
        } else {
            job.catalog.copied(FileEntry.HOME, ((FileRequest.Delivered) request).files());
            world.outbox.add(new Effect.Reply(ticket, new Done()));
        }
    }
}
