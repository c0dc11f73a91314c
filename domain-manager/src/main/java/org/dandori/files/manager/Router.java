package org.dandori.files.manager;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.dandori.files.ContentStore;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileOrder;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.server.service.Call;
import org.jspecify.annotations.Nullable;

/** Chooses where a node gets its files: the nearest holder, or a nearer node that is about to become one. */
final class Router {
    static final long LARGE_BYTES = FileRequest.SMALL_BYTES;

    private static final long WORTH_PROBING_BYTES = 16 << 20;
    private static final int MOST_PROBES = 3;

    private static final long LONGEST_CALL_NANOS = Duration.ofSeconds(20).toNanos();

    /** How long a holder may be away, reconnecting say, before its files count as lost. */
    private static final long GRACE_NANOS = Duration.ofSeconds(3).toNanos();

    /** After the manager's start, its nodes need this long to find it again. */
    private static final long GATHERING_NANOS = Duration.ofSeconds(30).toNanos();

    private static final FileRequest.Route ASK_AGAIN = new FileRequest.Route("", null, List.of(), List.of());

    private final ContentStore store;
    private final NodeOrders orders;
    private final Links links;
    private final FolderInspector inspector;
    private final ContentRelay relay;
    private final Traffic traffic;
    private final long born = System.nanoTime();

    Router(
            ContentStore store,
            NodeOrders orders,
            Links links,
            FolderInspector inspector,
            ContentRelay relay,
            Traffic traffic) {
        this.store = store;
        this.orders = orders;
        this.links = links;
        this.inspector = inspector;
        this.relay = relay;
        this.traffic = traffic;
    }

    /** @param facts as they are at the time of asking */
    FileRequest.Route route(Call call, FileRequest.Locate request, Supplier<FileFacts.Context> facts)
            throws IOException {
        Traffic.Trip trip = traffic.trip(call);
        trip.close();
        Search search = new Search(call.name(), request);
        long start = System.nanoTime();
        while (System.nanoTime() - start < LONGEST_CALL_NANOS) {
            long version = traffic.version();
            FileFacts.Context context = facts.get();
            Map<FileEntry, List<String>> sources = search.sources(context);
            List<FileEntry> lost = sources.keySet().stream()
                    .filter(file -> sources.getOrDefault(file, List.of()).isEmpty())
                    .toList();
            boolean patient = System.nanoTime() - start < GRACE_NANOS || System.nanoTime() - born < GATHERING_NANOS;
            if (!lost.isEmpty() && !(patient && search.mayReturn(context, lost))) {
                return new FileRequest.Route("", null, List.of(), lost);
            }
            lost.forEach(sources::remove);
            search.probe(context, sources);
            String source = "";
            List<FileEntry> files = new ArrayList<>();
            // Under one lock, so that of two neighbours who ask at once the second sees the first one's transfer.
            synchronized (traffic) {
                for (Map.Entry<FileEntry, List<String>> each : sources.entrySet()) {
                    String best =
                            traffic.version() == version ? search.choose(context, each.getKey(), each.getValue()) : "";
                    if (!best.isEmpty() && (source.isEmpty() || source.equals(best))) {
                        source = best;
                        files.add(each.getKey());
                    }
                }
                if (!files.isEmpty()) {
                    ContentStore.Pin pin = store.pin(context.owner().user());
                    pin.addAll(files);
                    trip.begin(call.name(), source, context.owner().user(), files, pin);
                }
            }
            if (files.isEmpty()) {
                traffic.awaitChange(version);
                continue;
            }
            FileRequest.Route route = search.arrange(context, source, files);
            if (!route.files().isEmpty()) {
                return route;
            }
            trip.close();
            start = System.nanoTime();
        }
        return ASK_AGAIN;
    }

    /** One node's question, and what has been found out in answering it. */
    private final class Search {
        private final String node;
        private final FileRequest.Locate request;
        private final Set<List<String>> turnedDown = new HashSet<>();
        private @Nullable List<String> sharers;
        private int probes;

        Search(String node, FileRequest.Locate request) {
            this.node = node;
            this.request = request;
        }

        Map<FileEntry, List<String>> sources(FileFacts.Context context) throws IOException {
            Map<String, FileEntry> known = new HashMap<>();
            context.files().forEach(file -> known.put(file.path(), file));
            Map<FileEntry, List<String>> sources = new LinkedHashMap<>();
            for (FileEntry asked : request.files()) {
                FileEntry now = known.getOrDefault(asked.path(), asked);
                FileEntry file = now.digest().equals(asked.digest()) ? now : asked;
                Set<String> holders = new LinkedHashSet<>(file.holders());
                boolean stored = store.has(context.owner().user(), FileRequest.Content.of(file));
                if (file.isHome()) {
                    if (sharers == null || sharers.isEmpty()) {
                        sharers = inspector.sharers(context, List.of(), !stored);
                    }
                    holders.addAll(sharers);
                }
                holders.removeIf(holder -> holder.equals(node)
                        || !context.sites().containsKey(holder)
                        || turnedDown.contains(List.of(holder, file.digest())));
                if (stored) {
                    holders.add(FileEntry.MANAGER);
                }
                request.failed().forEach(holders::remove);
                sources.put(file, List.copyOf(holders));
            }
            return sources;
        }

        boolean mayReturn(FileFacts.Context context, List<FileEntry> lost) {
            return lost.stream()
                    .flatMap(file -> file.isHome()
                            ? Stream.concat(file.holders().stream(), context.sharing().stream())
                            : file.holders().stream())
                    .anyMatch(holder ->
                            !holder.startsWith("@") && !context.sites().containsKey(holder));
        }

        void probe(FileFacts.Context context, Map<FileEntry, List<String>> sources) {
            sources.forEach((file, holders) -> {
                if (file.size() < WORTH_PROBING_BYTES) {
                    return;
                }
                Set<String> options = new LinkedHashSet<>();
                Stream.concat(
                                traffic.fetching(context.owner().user(), file).stream()
                                        .map(Traffic.Fetch::node),
                                holders.stream())
                        .forEach(option -> options.add(way(context, option)));
                options.remove(node);
                for (String option : options) {
                    if (options.size() > 1 && probes < MOST_PROBES && links.isUnknown(context.sites(), node, option)) {
                        probes++;
                        links.probe(context.sites(), node, option);
                    }
                }
            });
        }

        /** Empty to wait. */
        String choose(FileFacts.Context context, FileEntry file, List<String> holders) {
            if (file.size() < LARGE_BYTES && holders.contains(FileEntry.MANAGER)) {
                return FileEntry.MANAGER;
            }
            // A relayed holder is never better than the manager's own copy.
            String best = holders.stream()
                    .filter(holder -> !holders.contains(FileEntry.MANAGER)
                            || way(context, holder).equals(holder))
                    .max(Comparator.comparingDouble(holder -> rate(context, holder)))
                    .orElseThrow();
            boolean wait = file.size() >= LARGE_BYTES
                    && traffic.fetching(context.owner().user(), file).stream()
                            .anyMatch(fetch -> isWorthWaitingFor(context, fetch, file.size(), best));
            return wait ? "" : best;
        }

        private boolean isWorthWaitingFor(FileFacts.Context context, Traffic.Fetch fetch, long bytes, String holder) {
            String other = fetch.node();
            return !other.equals(node)
                    && way(context, other).equals(other)
                    && rate(context, other) > 2 * rate(context, holder)
                    && !links.seemsFar(context.sites(), node, fetch, bytes);
        }

        private double rate(FileFacts.Context context, String holder) {
            double direct = links.between(context.sites(), node, way(context, holder));
            boolean twoHops = !way(context, holder).equals(Links.place(context.sites(), holder));
            double first =
                    twoHops ? links.between(context.sites(), holder, FileEntry.MANAGER) : Double.POSITIVE_INFINITY;
            return 1 / (1 / direct + 1 / first) / (1 + traffic.load(holder));
        }

        /** Whom this node would talk to for the holder's files. */
        private String way(FileFacts.Context context, String holder) {
            return request.unreachable().contains(holder) ? FileEntry.MANAGER : Links.place(context.sites(), holder);
        }

        FileRequest.Route arrange(FileFacts.Context context, String source, List<FileEntry> files) throws IOException {
            FileFacts.Site site = context.sites().get(source);
            if (site != null && way(context, source).equals(source)) {
                FileRequest.Answer answer =
                        orders.carryOut(source, ticket -> new FileOrder.Serve(ticket, context.owner(), files, false));
                FileRequest.Pass pass = NodeOrders.passTo(site, answer);
                if (pass != null || answer.files().isEmpty()) {
                    return new FileRequest.Route(source, pass, given(source, files, answer.files()), List.of());
                }
            }
            if (site != null) {
                relay.pull(context.owner(), source, files);
            }
            List<FileEntry> stored = new ArrayList<>(files);
            stored.removeAll(Set.copyOf(relay.lacking(context.owner().user(), files)));
            return new FileRequest.Route(FileEntry.MANAGER, null, given(source, files, stored), List.of());
        }

        private List<FileEntry> given(String source, List<FileEntry> asked, List<FileEntry> offered) {
            Set<FileEntry> there = Set.copyOf(offered);
            asked.stream()
                    .filter(file -> !there.contains(file))
                    .forEach(file -> turnedDown.add(List.of(source, file.digest())));
            return asked.stream().filter(there::contains).toList();
        }
    }
}
