package org.dandori.files.manager;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.dandori.files.BandwidthProbe;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Uploads;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileEntry;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.protocol.files.StateUpload;
import org.dandori.internal.protocol.files.ValueRequest;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.files.FileFacts;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.core.output.Pin;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.jspecify.annotations.Nullable;

/** The manager's routes for files. A user reaches their own contents only, and a node those of jobs that it works on. */
public final class FileService implements Service {
    private @Nullable Parts parts;

    @Override
    public void install(ManagerContext manager, Routes routes) throws IOException {
        Parts own = new Parts(manager);
        parts = own;
        routes.add(FileRequest.Survey.class, Access.USERS, (call, survey) -> own.inspector.survey(call.name(), survey));
        FolderFinder finder = new FolderFinder(manager, own.orders);
        routes.add(FileRequest.MarkFolder.class, Access.USERS, (call, request) -> finder.mark(call.name(), request));
        routes.add(
                FileRequest.ClearCaches.class, Access.USERS, new CacheClearing(manager, own.store, own.orders)::clear);
        routes.add(FileRequest.Lacking.class, Access.MEMBERS, own::lacking);
        routes.upload(FileRequest.PutContents.class, Access.MEMBERS, own::put);
        routes.upload(FileRequest.PutUnsummed.class, Access.MEMBERS, own::putUnsummed);
        routes.download(FileRequest.GetContents.class, Access.MEMBERS, own::get);
        routes.add(FileRequest.ListFiles.class, Access.USERS, (call, list) -> manager.ask(call.caller(), list));
        routes.add(
                FileRequest.Delivered.class,
                Access.USERS_AND_TASKS,
                (call, delivered) -> manager.ask(call.caller(), delivered));
        routes.add(
                ValueRequest.ReturnValue.class,
                Access.USERS_AND_TASKS,
                (call, value) -> manager.ask(call.caller(), value));
        routes.add(ValueRequest.ListValues.class, Access.USERS, (call, list) -> manager.ask(call.caller(), list));
        routes.add(ValueRequest.DropValues.class, Access.USERS, (call, drop) -> manager.ask(call.caller(), drop));
        routes.add(FileRequest.Resolve.class, Access.NODES, own::resolve);
        routes.add(FileRequest.Locate.class, Access.NODES, own::locate);
        routes.add(FileRequest.Fetched.class, Access.NODES, own::fetched);
        routes.add(FileRequest.Placed.class, Access.NODES, own::placed);
        routes.add(FileRequest.Answer.class, Access.NODES, own::answered);
        routes.download(
                FileRequest.Sound.class,
                Access.NODES,
                (call, sound) -> new Routes.Streamed<>(new Done(), BandwidthProbe::send));
    }

    @Override
    public void on(Effect effect) throws IOException {
        if (parts != null && effect instanceof Effect.JobEnded ended) {

            parts.discardRelayed(ended.job());
        } else if (parts != null && effect instanceof Effect.NameFreed freed) {
            parts.store.clear(freed.user(), Set.of(), false);
        } else if (parts != null && effect instanceof Effect.Pinned) {
            parts.store.trim();
        }
    }

    @Override
    public void pinned(Effect.Pinned pins) {
        ContentStore store = Objects.requireNonNull(parts).store;
        if (pins.whole()) {
            store.pinOnly(pins.added().stream()
                    .collect(Collectors.groupingBy(
                            Pin.Content::user, Collectors.mapping(Pin.Content::digest, Collectors.toList()))));
            store.resumeEviction();
        } else {
            pins.added().forEach(content -> store.pin(content.user(), content.digest()));
            pins.removed().forEach(content -> store.unpin(content.user(), content.digest()));
        }
    }

    @Override
    public long bytesOf(String user) throws IOException {
        return parts == null ? 0 : parts.store.bytesOf(user);
    }

    @Override
    public void dropCopiesOf(String user) throws IOException {
        if (parts != null) {
            parts.store.clear(user, Set.of(), false);
        }
    }

    @Override
    public boolean isDispensable(Path file) {
        return parts != null && parts.store.isEvictable(file);
    }

    @Override
    public void tidy() throws IOException {
        if (parts != null) {
            parts.firstReleasePins.handOver();
            parts.store.trim();
        }
    }

    private static final class Parts {
        private final ManagerContext manager;
        private final ContentStore store;
        private final FirstReleasePins firstReleasePins;
        private final Receiver receiver;
        private final NodeOrders orders;
        private final Links links;
        private final FolderInspector inspector;
        private final ContentRelay relay;
        private final Traffic traffic = new Traffic();
        private final Router router;

        Parts(ManagerContext manager) throws IOException {
            this.manager = manager;
            Path folder = manager.folder("files");
            store = new ContentStore(folder.resolve("contents"), ContentStore.configuredLimit());
            store.suspendEviction();
            firstReleasePins = new FirstReleasePins(manager, store, folder.resolve("holds"));
            receiver = new Receiver(manager, store);
            orders = new NodeOrders(manager);
            links = new Links(manager, orders);
            inspector = new FolderInspector(manager, orders, links);
            relay = new ContentRelay(store, orders);
            router = new Router(store, orders, links, inspector, relay, traffic);
        }

        FileRequest.Contents lacking(Call call, FileRequest.Lacking request) throws IOException {
            String user = keep(call, request.job(), request.pin(), request.contents());
            List<FileRequest.Content> lacking = new ArrayList<>();
            for (FileRequest.Content content : request.contents()) {
                if (!store.has(user, content)) {
                    lacking.add(content);
                }
            }
            return new FileRequest.Contents(lacking);
        }

        Done put(Call call, FileRequest.PutContents request, InputStream bytes) throws IOException {
            String user = keep(call, request.job(), "", request.contents());
            measured(call, Receiver.sizeOf(request), receiver.receive(call, user, request, bytes));
            return new Done();
        }

        FileRequest.Summed putUnsummed(Call call, FileRequest.PutUnsummed request, InputStream bytes)
                throws IOException {
            String user = call.isUser()
                    ? keep(call, request.job(), "", List.of())
                    : context(call, request.job(), List.of()).owner().user();
            long size = request.size();
            if (size < Uploads.UNSUMMED_BYTES || size > Long.MAX_VALUE / 4) {
                throw new RefusedException(Refusal.Code.BAD_INPUT, "a content of that size needs a checksum");
            }
            if (store.holdsSize(user, size)) {
                throw new RefusedException(Refusal.Code.CONFLICT, "the manager may have that content already");
            }
            CheckedInputStream in = new CheckedInputStream(bytes, new CRC32C());
            AtomicReference<String> digest = new AtomicReference<>("");
            try (ContentStore.Pin pin = store.pin(user)) {
                Receiver.Upload upload = new Receiver.Upload(request.job(), request.pin(), size);
                measured(
                        call,
                        size,
                        receiver.receive(
                                call,
                                user,
                                upload,
                                () -> digest.set(store.intake().add(pin, in, size, true))));
                FileRequest.Content content = new FileRequest.Content(Objects.requireNonNull(digest.get()), size);
                keep(call, request.job(), request.pin(), List.of(content));
                return new FileRequest.Summed(content.digest(), in.getChecksum().getValue());
            }
        }

        private void measured(Call call, long bytes, double bandwidth) {
            if (call.isNode() && !call.local() && bytes >= 4 * Router.LARGE_BYTES) {
                links.measured(call.name(), FileEntry.MANAGER, bandwidth);
            }
        }

        /** Returns whose contents they are. A user's stay while they stay connected, and by then a job has pinned them. */
        private String keep(Call call, String job, String pin, List<FileRequest.Content> contents) throws IOException {
            if (contents.stream().anyMatch(content -> content.size() < 0 || !Digests.isDigest(content.digest()))) {
                throw new RefusedException(Refusal.Code.BAD_INPUT, "a content needs a size and a SHA-256 checksum");
            }
            if (call.isUser()) {
                if (!job.isEmpty()) {
                    context(call, job, List.of());
                }
                ContentStore.Pin pinned = call.scoped(Submitting.class, () -> new Submitting(store.pin(call.name())))
                        .pin();
                contents.forEach(content -> pinned.add(content.digest()));
                return call.name();
            }
            Optional<String> owner = pin.isEmpty() && call.isNode() && relay.expectsAny()
                    ? manager.query(domain -> domain.ownerOf(job))
                    : Optional.empty();
            if (owner.isPresent() && relay.expects(owner.get(), contents)) {
                return owner.get();
            }
            String user = context(call, job, List.of()).owner().user();
            if (!pin.isEmpty()) {
                manager.tell(new Event.FilesExpected(
                        job,
                        call.name(),
                        StateUpload.in(pin),
                        contents.stream().map(FileRequest.Content::digest).toList()));
            }
            return user;
        }

        Routes.Streamed<Done> get(Call call, FileRequest.GetContents request) throws IOException {
            FileFacts.Context context = context(call, request.job(), List.of());
            String user = context.owner().user();
            if (call.caller() instanceof Caller.OfTask
                    && !manager.query(domain -> domain.files().knows(request.job(), request.files()))) {
                throw new RefusedException(
                        Refusal.Code.FORBIDDEN, "a task may get the present files of its own job only");
            }
            if (!call.isNode()) {
                ContentStore.Pin pin = store.pin(user);
                pin.addAll(request.files());
                traffic.trip(call).begin(FileEntry.HOME, FileEntry.MANAGER, user, List.of(), pin);
                gather(context, request.files());
            }
            List<FileEntry> lacking = relay.lacking(user, request.files());
            if (!lacking.isEmpty()) {
                throw new RefusedException(
                        Refusal.Code.NOT_FOUND,
                        "neither the manager nor a node that is up has "
                                + FilePaths.some(
                                        lacking.stream().map(FileEntry::path).toList()));
            }
            return new Routes.Streamed<>(new Done(), out -> {
                for (FileEntry file : request.files()) {
                    try (FileChannel in = store.open(user, file.digest())) {
                        Uploads.copy(in, out, file.size());
                    }
                }
            });
        }

        private void gather(FileFacts.Context context, List<FileEntry> files) throws IOException {
            List<FileEntry> lacking = relay.lacking(context.owner().user(), files);
            for (String node : context.sites().keySet()) {
                List<FileEntry> there = lacking.stream()
                        .filter(file -> file.holders().contains(node)
                                || (file.isHome() && context.sharing().contains(node)))
                        .toList();
                if (!there.isEmpty()) {
                    relay.pull(context.owner(), node, there);
                }
            }
        }

        /** Temporary files reach the manager only on their way between nodes. */
        void discardRelayed(String job) throws IOException {
            Optional<String> owner =
                    relay.forget(job) ? manager.query(domain -> domain.ownerOf(job)) : Optional.empty();
            for (int from = 0; owner.isPresent(); ) {
                FileRequest.Listing page = manager.ask(
                        new Caller.OfUser(owner.get()),
                        new FileRequest.ListFiles(job, "", FileRequest.Kind.DELETED, from));
                for (FileRequest.Left task : page.tasks()) {
                    for (FileEntry file : task.files()) {
                        if (Digests.isDigest(file.digest())) {
                            store.discard(owner.get(), file.digest());
                        }
                    }
                }
                from = page.next();
                if (from == 0) {
                    return;
                }
            }
        }

        FileRequest.Entries resolve(Call call, FileRequest.Resolve request) {
            long arrivals = manager.query(domain -> domain.files().arrivals(request.job()));
            FileFacts.Context context =
                    context(call, request.job(), request.unfinished() ? List.of() : request.inputs());
            FolderInspector.Reading reading = inspector.read(context, request.inputs());
            if (request.unfinished()) {
                return new FileRequest.Entries(reading.files(), List.of(), reading.witness());
            }
            if (!reading.files().isEmpty()) {
                manager.tell(new Event.FilesFound(request.job(), reading.files(), arrivals));
            }
            return new FileRequest.Entries(
                    context(call, request.job(), request.inputs()).files(), reading.gone(), reading.witness());
        }

        FileRequest.Route locate(Call call, FileRequest.Locate request) throws IOException {
            List<String> paths = request.files().stream().map(FileEntry::path).toList();
            return router.route(call, request, () -> context(call, request.job(), paths));
        }

        Done fetched(Call call, FileRequest.Fetched report) {
            try {
                learnFrom(call, report);
            } finally {
                traffic.trip(call).close();
            }
            return new Done();
        }

        private void learnFrom(Call call, FileRequest.Fetched report) {
            FileFacts.Context context = context(call, report.job(), List.of());
            long bytes = report.files().stream().mapToLong(FileEntry::size).sum();
            if (report.seconds() > 0) {
                // Before the trip ends, so that those who waited for it find the new holder.
                manager.tell(new Event.FilesCopied(report.job(), call.name(), report.files()));
                boolean remote = !Links.place(context.sites(), call.name()).equals(FileEntry.MANAGER);
                if (remote && bytes >= 4 * Router.LARGE_BYTES) {
                    links.measured(call.name(), report.source(), bytes / report.seconds());
                }
                if (remote && bytes >= Router.LARGE_BYTES / 8) {
                    links.carried(call.name(), Links.place(context.sites(), report.source()), bytes / report.seconds());
                }
            } else if (report.source().equals(FileEntry.MANAGER)) {
                report.files().forEach(file -> store.doubt(context.owner().user(), file.digest()));
            }
        }

        Done placed(Call call, FileRequest.Placed report) {
            context(call, report.job(), List.of());
            manager.tell(
                    report.files().isEmpty()
                            ? new Event.FolderSeen(report.job(), call.name())
                            : new Event.FilesCopied(report.job(), FileEntry.HOME, report.files()));
            return new Done();
        }

        Done answered(Call call, FileRequest.Answer answer) {
            orders.answered(call.name(), answer);
            return new Done();
        }

        private FileFacts.Context context(Call call, String job, List<String> paths) {
            return manager.query(domain -> call.isUser()
                            ? domain.ownerOf(job)
                                    .filter(call.name()::equals)
                                    .map(user -> domain.files().ofUser(user, job, "", ""))
                            : domain.files()
                                    .ofNode(call.name(), job, paths)
                                    .filter(found -> !(call.caller() instanceof Caller.OfTask task)
                                            || task.job().equals(job)))
                    .orElseThrow(() -> new RefusedException(
                            Refusal.Code.FORBIDDEN,
                            "the files of job " + Printable.quote(job) + " are not "
                                    + (call.isNode() ? "this node's to touch" : "yours")));
        }
    }

    private record Submitting(ContentStore.Pin pin) implements Call.Scoped {
        @Override
        public void close() {
            pin.close();
        }
    }
}
