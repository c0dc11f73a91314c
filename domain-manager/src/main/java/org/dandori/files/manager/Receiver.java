package org.dandori.files.manager;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import org.dandori.files.ContentStore;
import org.dandori.internal.folder.Digests;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.files.FileRequest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Sizes;
import org.dandori.internal.threads.Threads;
import org.dandori.manager.core.input.Event;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.DiskQuotas;
import org.dandori.manager.server.service.ManagerContext;

/**
 * Takes uploads into the manager's store. When the disk is low a submitter is refused, as that is new work, but a node
 * waits: what it sends is work already done.
 */
record Receiver(ManagerContext manager, ContentStore store) {
    /** The database needs the last of the disk more than the cache does. */
    private static final long SPARE_BYTES = 256 << 20;

    /** An agent asks again after a refusal, but one of the first release only a few times. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(50);

    /** A job's own files may be what fills the quota, and then no wait would end. */
    private static final Duration LONGEST_WAIT_FOR_QUOTA = Duration.ofMinutes(10);

    private static final Duration PAUSE = Duration.ofSeconds(1);

    /** Returns the bytes a second at which they came. */
    double receive(Call call, String user, FileRequest.PutContents request, InputStream bytes) throws IOException {
        boolean durable = !request.pin().isEmpty() || call.isUser();
        return receive(
                call,
                user,
                new Upload(request.job(), request.pin(), sizeOf(request)),
                () -> store.intake().put(user, request.contents(), bytes, durable));
    }

    /** What is coming, and for what. */
    record Upload(String job, String pin, long size) {}

    /** The same, for any way of taking the bytes in. */
    double receive(Call call, String user, Upload request, Rights.Step taking) throws IOException {
        awaitRoom(call, user, request, request.size());
        long start = System.nanoTime();
        try {
            taking.run();
        } catch (Digests.MismatchException e) {
            throw new RefusedException(
                    Refusal.Code.CONFLICT,
                    "a file changed, or was damaged, while it was sent to the manager: " + e.getMessage());
        } catch (IOException e) {
            report(call, request, "the last try failed: " + Printable.line(Disk.explain(e)));
            throw e;
        }
        return request.size() * 1e9 / (System.nanoTime() - start);
    }

    static long sizeOf(FileRequest.PutContents request) {
        return request.contents().stream()
                .mapToLong(FileRequest.Content::size)
                .reduce(0, (sum, each) -> Math.min(Long.MAX_VALUE / 4, sum) + Math.min(Long.MAX_VALUE / 4, each));
    }

    private void awaitRoom(Call call, String user, Upload request, long size) throws IOException {
        if (call.isUser() || request.pin().equals(FileRequest.FOR_FETCH)) {
            store.makeRoom(size + SPARE_BYTES);
            manager.requireRoom(size);
            manager.diskQuotas().require(user, size);
            return;
        }
        long start = System.nanoTime();
        for (boolean waited = false; ; waited = true) {
            store.makeRoom(size + SPARE_BYTES);
            long lacking = manager.roomLacking(size);
            Optional<DiskQuotas.Shortage> shortage = manager.diskQuotas().shortage(user, size);
            if (lacking == 0 && shortage.isEmpty()) {
                if (waited) {
                    report(call, request, "");
                }
                return;
            }
            if (lacking + store.free() > store.capacity()) {
                throw new RefusedException(
                        Refusal.Code.BAD_INPUT,
                        Sizes.format(size) + " can never fit on the manager's disk of "
                                + Sizes.format(store.capacity()));
            }
            String cause = lacking == 0
                    ? shortage.orElseThrow().cause()
                    : "the manager's disk is low, with " + Sizes.format(store.free()) + " free, and needs "
                            + Sizes.format(lacking) + " more to take " + Sizes.format(size);
            if (lacking == 0
                    && shortage.orElseThrow().ofQuota()
                    && (!manager.diskQuotas().couldEverHold(user, size)
                            || System.nanoTime() - start > LONGEST_WAIT_FOR_QUOTA.toNanos())) {
                throw new RefusedException(Refusal.Code.BAD_INPUT, cause);
            }
            report(call, request, cause);
            // A task's own command tells its user, and then asks again.
            if (!call.isNode()
                    || System.nanoTime() - start > LONGEST_WAIT.toNanos()
                    || !manager.query(domain -> domain.files().isActive(request.job()))) {
                throw new RefusedException(Refusal.Code.UNAVAILABLE, cause);
            }
            Threads.sleep(PAUSE, "the manager is stopping");
        }
    }

    private void report(Call call, Upload request, String cause) {
        if (!call.isUser()) {
            manager.tell(new Event.UploadDelayed(request.job(), call.name(), cause));
        }
    }
}
