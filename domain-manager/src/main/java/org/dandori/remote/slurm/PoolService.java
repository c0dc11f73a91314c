package org.dandori.remote.slurm;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.Printable;
import org.dandori.manager.core.output.Effect;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;
import org.dandori.manager.store.ServerChange;
import org.dandori.remote.login.SshException;
import org.jspecify.annotations.Nullable;

/** Serves {@link PoolRequest}s, and keeps each pool at work for as long as the manager runs. */
public final class PoolService implements Service {
    private static final String SERVICE = "slurm";

    private final Map<String, PoolKeeper> keepers = new ConcurrentSkipListMap<>();

    private @Nullable ManagerContext context;

    @Override
    public void install(ManagerContext manager, Routes routes) throws IOException {
        context = manager;
        routes.add(
                PoolRequest.SetPool.class,
                Access.ADMINS,
                (call, request) -> set(
                        manager, call.local() ? request.pool() : request.pool().ownedBy(call.name())));
        routes.add(PoolRequest.RemovePool.class, Access.ADMINS, (call, request) -> remove(manager, request.name()));
        routes.add(
                PoolRequest.ListPools.class,
                Access.USERS,
                (call, request) -> new PoolRequest.Pools(
                        keepers.values().stream().map(PoolKeeper::status).toList()));
        manager.records(SERVICE, Pool.class).forEach(pool -> keepers.put(pool.name(), new PoolKeeper(manager, pool)));
        keepers.values().forEach(PoolKeeper::start);
    }

    private synchronized Done set(ManagerContext manager, Pool pool) throws IOException {
        Pool.check(pool.name(), pool.sbatchOptions());
        PoolKeeper keeper = new PoolKeeper(manager, pool);
        PoolKeeper earlier = keepers.get(pool.name());
        if (earlier != null && !earlier.owner().equals(keeper.owner())) {
            // Its allocations are another account's, and could be neither found nor cancelled.
            throw new RefusedException(
                    Refusal.Code.CONFLICT,
                    "the pool " + pool.name() + " is " + earlier.owner().name()
                            + "'s; choose another --name, or remove it first");
        }
        try {
            keeper.test();
        } catch (SshException e) {
            throw new RefusedException(Refusal.Code.BAD_INPUT, String.valueOf(e.getMessage()));
        }
        manager.commit(new ServerChange.PutRecord(SERVICE, pool.name(), pool));
        PoolKeeper before = keepers.put(pool.name(), keeper);
        if (before != null) {
            before.finish();
            before.makeWayFor(pool);
        }
        keeper.start();
        return new Done();
    }

    private synchronized PoolRequest.Removed remove(ManagerContext manager, String name) throws IOException {
        PoolKeeper keeper = keepers.get(name);
        if (keeper == null) {
            throw new RefusedException(Refusal.Code.NOT_FOUND, "there is no Slurm pool " + Printable.quote(name));
        }
        keeper.finish();
        keepers.remove(name);
        manager.commit(new ServerChange.DeleteRecord(SERVICE, name));
        String problem = "";
        try {
            keeper.releaseAll();
        } catch (SshException e) {
            problem = String.valueOf(e.getMessage());
        }
        Files.deleteIfExists(manager.folder(SERVICE).resolve(name + ".hosts"));
        return new PoolRequest.Removed(problem);
    }

    /** A removed admin's name may go to someone else, who must not get their cluster account with it. */
    @Override
    public void on(Effect effect) throws IOException {
        if (effect instanceof Effect.UserRemoved || effect instanceof Effect.NameFreed) {
            String user =
                    effect instanceof Effect.UserRemoved removed ? removed.user() : ((Effect.NameFreed) effect).user();
            for (Map.Entry<String, PoolKeeper> pool : keepers.entrySet()) {
                if (context != null && pool.getValue().owner().name().equals(user)) {
                    remove(context, pool.getKey());
                }
            }
        }
    }

    @Override
    public void close() {
        keepers.values().forEach(PoolKeeper::stop);
    }
}
