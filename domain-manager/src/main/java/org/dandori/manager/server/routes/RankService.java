package org.dandori.manager.server.routes;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.dandori.internal.protocol.Done;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.job.RankRequest;
import org.dandori.internal.text.InputException;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.dandori.manager.server.service.Service;

/** Passes commands from rank 0 of a running task to its other ranks. They are text to the manager, and nothing more. */
public final class RankService implements Service {
    private static final long POLL_NANOS = Duration.ofSeconds(10).toNanos();
    private static final long LOOK_NANOS = Duration.ofMillis(50).toNanos();
    private static final int LONGEST_ORDER = 64 * 1024;

    /** By the run that is to carry each out. */
    private final Map<Long, Posted> posted = new ConcurrentHashMap<>();

    private record Posted(RankRequest.Order order, Poster poster, boolean finished) {}

    /** Orders last as long as the connection that brought them. */
    private final class Poster implements Call.Scoped {
        @Override
        public void close() {
            posted.values().removeIf(each -> each.poster().equals(this));
        }
    }

    @Override
    public void install(ManagerContext manager, Routes routes) {
        routes.add(RankRequest.PostOrders.class, Access.USERS_AND_TASKS, (call, post) -> post(manager, call, post));
        routes.add(RankRequest.AwaitOrder.class, Access.USERS_AND_TASKS, (call, ask) -> await(manager, call, ask));
    }

    private Done post(ManagerContext manager, Call call, RankRequest.PostOrders request) {
        long run = runOf(call);
        Map<Integer, Long> ranks = manager.query(domain -> domain.ranksOf(run));
        if (!Objects.equals(ranks.get(0), run)) {
            throw new RefusedException(Refusal.Code.FORBIDDEN, "only rank 0 may give orders");
        }
        for (RankRequest.Order order : request.orders()) {
            Long target = ranks.get(order.rank());
            if (target == null) {
                throw new RefusedException(Refusal.Code.NOT_FOUND, "rank " + order.rank() + " is not running");
            }
            if (order.id().length() + order.script().length() > LONGEST_ORDER) {
                throw new InputException("a command for a rank may have " + LONGEST_ORDER + " characters");
            }
            Poster poster = call.scoped(Poster.class, Poster::new);
            posted.compute(
                    target,
                    (key, old) -> new Posted(
                            order,
                            poster,
                            old != null && old.finished() && old.order().equals(order)));
        }
        return new Done();
    }

    private RankRequest.NextOrder await(ManagerContext manager, Call call, RankRequest.AwaitOrder request) {
        long run = runOf(call);
        Map<Integer, Long> ranks = manager.query(domain -> domain.ranksOf(run));
        if (Objects.equals(ranks.get(0), run)) {
            return new RankRequest.NextOrder(
                    null,
                    false,
                    ranks.values().stream()
                            .map(posted::get)
                            .filter(each -> each != null && each.finished())
                            .map(each -> each.order().id())
                            .toList());
        }
        posted.computeIfPresent(
                run,
                (key, old) ->
                        new Posted(old.order(), old.poster(), old.order().id().equals(request.last())));
        long start = System.nanoTime();
        while (manager.query(domain -> domain.ranksOf(run).containsKey(0))) {
            Posted latest = posted.get(run);
            if (latest != null && !latest.order().id().equals(request.last())) {
                return new RankRequest.NextOrder(latest.order(), false, List.of());
            }
            if (System.nanoTime() - start > POLL_NANOS) {
                return new RankRequest.NextOrder(null, false, List.of());
            }
            LockSupport.parkNanos(LOOK_NANOS);
        }
        return new RankRequest.NextOrder(null, true, List.of());
    }

    private static long runOf(Call call) {
        if (call.caller() instanceof Caller.OfTask task) {
            return task.run();
        }
        throw new RefusedException(Refusal.Code.FORBIDDEN, "only a running task has ranks");
    }
}
