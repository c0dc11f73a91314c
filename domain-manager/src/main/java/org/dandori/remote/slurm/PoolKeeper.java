package org.dandori.remote.slurm;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.NodeStatus;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Invite;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.remote.login.SshException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps one pool's {@link PoolScaler} once a second, inside the manager. */
final class PoolKeeper implements PoolScaler.Domain {
    private static final Logger LOG = LoggerFactory.getLogger(PoolKeeper.class);
    /** An allocation may queue for days. */
    private static final Duration INVITE_LIFE = Duration.ofDays(14);

    private final ManagerContext manager;
    private final Pool pool;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final Thread thread;
    private volatile PoolRequest.PoolStatus status;

    PoolKeeper(ManagerContext manager, Pool pool) {
        this.manager = manager;
        this.pool = pool;
        status = new PoolRequest.PoolStatus(pool.name(), pool.most(), 0, List.of(), "");
        thread = Threads.create("slurm-" + pool.name(), this::keep);
    }

    private Slurm slurm() throws IOException {
        return new Slurm(
                pool,
                call(new ManagerRequest.GetInfo()).domain(),
                manager.folder("slurm").resolve(pool.name() + ".hosts"));
    }

    Caller.OfUser owner() {
        return pool.owner().isEmpty() ? manager.founder() : new Caller.OfUser(pool.owner());
    }

    /** Takes its key out of its owner's authorized_keys, unless the next pool has the same. */
    void makeWayFor(Pool next) {
        if (pool.key() != null && !pool.key().equals(next.key())) {
            try (Slurm slurm = slurm()) {
                slurm.revokeKey();
            } catch (IOException e) {
                LOG.warn(
                        "Slurm pool {}: the key {} stays in authorized_keys: {}",
                        pool.name(),
                        pool.key(),
                        e.getMessage());
            }
        }
    }

    void test() throws IOException {
        try (Slurm slurm = slurm()) {
            slurm.test();
        }
    }

    void start() {
        thread.start();
    }

    PoolRequest.PoolStatus status() {
        return status;
    }

    private void keep() {
        try {
            while (!stopping.await(1, TimeUnit.SECONDS)) {
                try (Slurm slurm = slurm()) {
                    drive(new PoolScaler(pool, slurm, this, line -> LOG.info("Slurm pool {}: {}", pool.name(), line)));
                } catch (IOException | RefusedException e) {
                    // The manager is starting or stopping, or an admin changed a node under us. Begin afresh.
                    LOG.warn("Slurm pool {}: {}", pool.name(), e.getMessage());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void drive(PoolScaler scaler) throws IOException, InterruptedException {
        do {
            scaler.step(System.nanoTime() / 1e9);
            String before = status.problem();
            status = scaler.status();
            if (!status.problem().equals(before)) {
                notice(status.problem());
            }
        } while (!stopping.await(1, TimeUnit.SECONDS));
    }

    private void notice(String problem) {
        manager.notice("slurm " + pool.name(), problem.isEmpty() ? "" : "Slurm pool " + pool.name() + ": " + problem);
    }

    /** Returns at once. The allocations stay, for the manager's next life. */
    void stop() {
        stopping.countDown();
    }

    /** Stops, and waits for a call to Slurm that is under way. */
    void finish() throws IOException {
        stop();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
        notice("");
    }

    void releaseAll() throws IOException {
        try (Slurm slurm = slurm()) {
            new PoolScaler(pool, slurm, this, line -> {}).releaseAll();
            slurm.uninstall();
            slurm.revokeKey();
        }
    }

    private <R> R call(Request<R> request) throws IOException {
        return manager.call(manager.founder(), request);
    }

    @Override
    public List<NodeStatus> nodes() throws IOException {
        return call(new DomainRequest.ListNodes()).nodes();
    }

    @Override
    public long wantedCpus() throws IOException {
        List<String> users = pool.accept().equals(Accept.EVERYONE_AS_ME.word())
                ? call(new DomainRequest.ListUsers()).users().stream()
                        .map(user -> user.profile().name())
                        .toList()
                : List.of(owner().name());
        return manager.query(
                domain -> users.stream().mapToLong(domain::wantedCpus).sum());
    }

    @Override
    public Invite invite() throws IOException {
        try {
            // A node runs the tasks of whoever invited it.
            return Invite.parse(manager.call(owner(), new ManagerRequest.InviteNode("", INVITE_LIFE.toSeconds(), 1))
                    .invite());
        } catch (RefusedException e) {
            throw new SshException("its owner, " + owner().name() + ", cannot invite nodes: " + e.getMessage(), e);
        }
    }

    @Override
    public void drain(String node) throws IOException {
        call(new DomainRequest.DrainNode(node, false));
    }

    @Override
    public void remove(String node) throws IOException {
        call(new DomainRequest.RemoveNode(node));
    }
}
