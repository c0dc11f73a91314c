package org.dandori.files.manager;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.dandori.internal.folder.FolderMark;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.server.service.ManagerContext;

/** Finds out which nodes see a job's folder, and what lies in it or on a node's own disks. */
record FolderInspector(ManagerContext manager, NodeOrders orders, Links links) {
    static final Duration LONGEST_LOOK = Duration.ofSeconds(5);
    private static final Duration BRIEF_LOOK = Duration.ofMillis(300);
    private static final Duration LONGEST_LISTING = Duration.ofSeconds(30);
    private static final long WORTH_PROBING_BYTES = 16 << 20;
    private static final long PROBING_NANOS = Duration.ofSeconds(2).toNanos();

    FileRequest.Sharing survey(String user, FileRequest.Survey survey) {
        FileFacts.Context context =
                manager.query(domain -> domain.files().ofUser(user, "", survey.folder(), survey.mark()));
        Map<String, FileFacts.Site> sites = context.sites();
        if (!survey.ask()) {
            boolean alone = !sites.isEmpty()
                    && manager.query(domain -> domain.files().alone())
                    && FolderMark.isAt(Path.of(survey.folder()), survey.mark());

            return manager.query(domain -> new FileRequest.Sharing(
                    alone,
                    alone ? List.copyOf(sites.keySet()) : List.of(),
                    false,
                    List.of(),
                    List.of(),
                    domain.files().undelivered(user, survey.folder()),
                    domain.files().now()));
        }
        List<String> silent = new ArrayList<>();
        List<String> sharing = look(context, survey.brief() ? BRIEF_LOOK : LONGEST_LOOK, silent::add);
        List<FileEntry> placed = describePlaced(context, survey.placed(), false);
        if (survey.bytes() + placed.stream().mapToLong(FileEntry::size).sum() >= WORTH_PROBING_BYTES) {
            probe(sites, sharing);
        }
        // The manager's own node is on whenever the job is, so it can hand out the folder's files when they are asked
        // for.
        boolean served = sites.values().stream().anyMatch(site -> site.local() && sharing.contains(site.name()));
        return new FileRequest.Sharing(
                false,
                sharing,
                !served && (sites.isEmpty() || sharing.size() < sites.size()),
                placed,
                silent,
                List.of(),
                0);
    }

    /** The manager's own node comes first. */
    static Map<String, NodeOrders.Pending> askToLook(NodeOrders orders, FileFacts.Context context) {
        Map<String, NodeOrders.Pending> asked = new LinkedHashMap<>();
        context.sites().values().stream()
                .sorted(Comparator.comparing(site -> !site.local()))
                .forEach(site -> asked.put(
                        site.name(), orders.give(site.name(), ticket -> new FileOrder.Look(ticket, context.owner()))));
        return asked;
    }

    private List<String> look(FileFacts.Context context, Duration longest, Consumer<String> silent) {
        Map<String, NodeOrders.Pending> asked = askToLook(orders, context);
        List<String> sharing = new ArrayList<>();
        asked.forEach((node, pending) -> {
            if (pending.await(longest).problem().isEmpty()) {
                sharing.add(node);
            } else if (!pending.isAnswered()) {
                silent.accept(node);
            }
        });
        return sharing;
    }

    /** One node of each group first, one at a time so that they do not share a link; the rest learn from transfers. */
    private void probe(Map<String, FileFacts.Site> sites, List<String> sharing) {
        if (sharing.size() == sites.size()) {
            return;
        }
        Set<String> groups = new HashSet<>();
        Deque<String> nodes = new ArrayDeque<>();
        for (FileFacts.Site site : sites.values()) {
            if (!site.local() && !links.isProbed(site.name(), FileEntry.MANAGER)) {
                if (groups.add(site.group())) {
                    nodes.addFirst(site.name());
                } else {
                    nodes.addLast(site.name());
                }
            }
        }
        long start = System.nanoTime();
        while (!nodes.isEmpty() && System.nanoTime() - start < PROBING_NANOS) {
            links.probe(sites, nodes.remove(), FileEntry.MANAGER);
        }
    }

    private List<FileEntry> describePlaced(FileFacts.Context context, List<FileEntry> placed, boolean summed) {
        Map<List<String>, List<String>> byHolders = new LinkedHashMap<>();
        placed.forEach(file -> byHolders
                .computeIfAbsent(file.holders(), unused -> new ArrayList<>())
                .add(file.path()));
        List<FileEntry> found = new ArrayList<>();
        byHolders.forEach((holders, paths) -> {
            List<String> open = new ArrayList<>(paths);
            for (String node : holders) {
                if (!open.isEmpty() && context.sites().containsKey(node)) {
                    List<FileEntry> files =
                            describe(node, context, open, false, summed).files();
                    files.forEach(file -> found.add(file.withHolders(holders)));
                    open.removeAll(files.stream().map(FileEntry::path).collect(Collectors.toSet()));
                }
            }
        });
        return found;
    }

    private FileRequest.Answer describe(
            String node, FileFacts.Context context, List<String> paths, boolean home, boolean summed) {
        return orders.give(
                        node,
                        ticket -> new FileOrder.Describe(ticket, context.owner(), List.copyOf(paths), home, summed))
                .await(summed ? Duration.ofDays(1) : LONGEST_LISTING);
    }

    /**
     * @param gone the paths that were thought to be in the job's folder, and are not
     * @param witness the node that looked there; empty if none did
     */
    record Reading(List<FileEntry> files, List<String> gone, String witness) {}

    /** What the inputs stand for where they lie, with checksums. */
    Reading read(FileFacts.Context context, List<String> inputs) {
        List<FileEntry> placed = context.files().stream()
                .filter(file -> file.lacksDigest() && !file.isHome())
                .distinct()
                .toList();
        List<FileEntry> found = new ArrayList<>(describePlaced(context, placed, true));
        Set<String> away = context.files().stream()
                .filter(file -> !file.isHome() && !file.isFolder())
                .map(FileEntry::path)
                .collect(Collectors.toSet());
        List<String> atHome = inputs.stream()
                .filter(input -> FilePaths.isInside(input) && !away.contains(input))
                .toList();
        if (!atHome.isEmpty()) {
            boolean needed = context.files().isEmpty()
                    || context.files().stream().anyMatch(file -> file.isHome() && file.lacksDigest());
            for (String node : sharers(context, context.files(), needed)) {
                FileRequest.Answer answer = describe(node, context, atHome, true, true);
                if (answer.problem().isEmpty()) {
                    answer.files().stream()
                            .filter(file -> FilePaths.isSafe(file.path()))
                            .forEach(file -> found.add(file.withHolders(List.of(FileEntry.HOME))));
                    NavigableMap<String, String> expected = new TreeMap<>();
                    context.files().stream()
                            .filter(FileEntry::isHome)
                            .forEach(file -> expected.put(file.path(), file.path()));
                    answer.files().forEach(file -> expected.remove(file.path()));
                    return new Reading(
                            found,
                            atHome.stream()
                                    .flatMap(input -> FilePaths.select(expected, input).stream())
                                    .toList(),
                            node);
                }
            }
        }
        return new Reading(found, List.of(), "");
    }

    /**
     * The nodes that can read the job's folder, those that wrote these files first: elsewhere they may show up late.
     *
     * @param search ask every node if none is known, as one may have joined since
     */
    List<String> sharers(FileFacts.Context context, List<FileEntry> files, boolean search) {
        Set<String> nodes = new LinkedHashSet<>();
        files.stream()
                .filter(file ->
                        file.holders().size() > 1 && file.holders().get(0).equals(FileEntry.HOME))
                .map(file -> file.holders().get(1))
                .filter(context.sharing()::contains)
                .forEach(nodes::add);
        nodes.addAll(context.sharing());
        nodes.retainAll(context.sites().keySet());
        return nodes.isEmpty() && search ? look(context, LONGEST_LOOK, silent -> {}) : List.copyOf(nodes);
    }
}
