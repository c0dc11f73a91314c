package org.dandori.manager.server.slurm;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.dandori.internal.protocol.Refusal;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.protocol.slurm.SlurmListing;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.dandori.internal.wire.Backoff;
import org.dandori.manager.core.input.Caller;
import org.dandori.manager.core.slurm.SlurmRequests;
import org.dandori.manager.core.slurm.SlurmSteps;
import org.dandori.manager.server.service.Access;
import org.dandori.manager.server.service.Call;
import org.dandori.manager.server.service.ManagerContext;
import org.dandori.manager.server.service.Routes;
import org.jspecify.annotations.Nullable;

/** Finds room for steps, and carries their messages. All of it lasts only as long as the connections do. */
final class StepService {
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration LOOK = Duration.ofMillis(25);

    /** How long a rank may go on after the first has ended. */
    private static final Duration LOOK_FOR_END = Duration.ofMillis(250);

    private static final int KILLED = 128 + 9;

    private final ManagerContext manager;
    private final Mailboxes boxes = new Mailboxes();

    /** By the run of the first rank. Locked by itself. */
    private final Map<Long, StepPlanner> planners = new HashMap<>();

    /** The step that a connection has begun and not ended. */
    private final class Begun implements Call.Scoped {
        private final Caller caller;
        private StepRequest.@Nullable EndStep ifBroken;
        private long run;

        Begun(Caller caller) {
            this.caller = caller;
        }

        void release() {
            ifBroken = null;
            synchronized (planners) {
                planners.computeIfPresent(run, (unused, planner) -> {
                    planner.release(this);
                    return planner.isIdle() ? null : planner;
                });
                planners.notifyAll();
            }
        }

        @Override
        public void close() {
            StepRequest.EndStep end = ifBroken;
            release();
            try {
                if (end != null) {
                    manager.ask(caller, end);
                }
            } catch (RefusedException over) {
                // The step is then shown as having ended with its job.
            }
        }
    }

    private interface Waiting<Q, R> {
        R handle(Call call, Q request) throws InterruptedException;
    }

    StepService(ManagerContext manager) {
        this.manager = manager;
    }

    void install(Routes routes) {
        add(routes, StepRequest.AwaitAllocation.class, this::awaitAllocation);
        add(routes, StepRequest.BeginStep.class, this::begin);
        add(routes, StepRequest.EndStep.class, (call, end) -> {
            begun(call).release();
            return manager.ask(call.caller(), end);
        });
        add(routes, StepRequest.PostParcel.class, this::post);
        add(routes, StepRequest.CollectParcels.class, this::collect);
    }

    private static <R, Q extends Request<R>> void add(Routes routes, Class<Q> type, Waiting<Q, R> handler) {
        routes.add(type, Access.USERS_AND_TASKS, (call, request) -> {
            try {
                return handler.handle(call, request);
            } catch (InterruptedException stopping) {
                throw Threads.interrupted("the manager is stopping");
            }
        });
    }

    private Begun begun(Call call) {
        return call.scoped(Begun.class, () -> new Begun(call.caller()));
    }

    /** A refusal is thrown on the caller's thread, and not on the core's. */
    private <T> T look(Function<SlurmRequests, T> question) {
        Supplier<T> answer = manager.query(domain -> {
            try {
                T value = question.apply(domain.slurm());
                return () -> value;
            } catch (RefusedException | InputException refused) {
                return () -> {
                    throw refused;
                };
            }
        });
        return answer.get();
    }

    private StepRequest.Granted awaitAllocation(Call call, StepRequest.AwaitAllocation request)
            throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Backoff pauses = new Backoff(LOOK, LOOK.multipliedBy(8));
        while (true) {
            StepRequest.Granted found = look(slurm -> slurm.locate(call.caller(), request.id()));
            Allocation allocation = found.allocation();
            // The other ranks ask in order to find their boxes, so they cannot wait for each other.
            if (found.over() || (allocation != null && (isServing(allocation, found.rank()) || isReady(allocation)))) {
                return found;
            }
            if (System.nanoTime() - deadline > 0) {
                return new StepRequest.Granted(null, found.rank(), false);
            }
            Thread.sleep(pauses.next().toMillis());
        }
    }

    private static boolean isServing(Allocation allocation, int rank) {
        return rank >= (allocation.batch() ? 1 : 0);
    }

    private boolean isReady(Allocation allocation) {
        return IntStream.range(0, allocation.shares().size())
                .filter(rank -> isServing(allocation, rank))
                .allMatch(
                        rank -> boxes.isAttended(new Mailboxes.Address(allocation.run(), StepRequest.boxOfRank(rank))));
    }

    private StepRequest.Begun begin(Call call, StepRequest.BeginStep request) throws InterruptedException {
        Allocation allocation = look(slurm -> slurm.allocation(call.caller(), request.run()))
                .orElseThrow(
                        () -> new RefusedException(Refusal.Code.NOT_FOUND, "Job/step already completing or completed"));
        Begun step = begun(call);
        step.close();
        step.run = request.run();
        List<StepRequest.Part> parts = take(step, allocation, request.wish());
        if (parts.isEmpty()) {
            return new StepRequest.Begun(0, parts);
        }
        SlurmListing.Step record = new SlurmListing.Step(
                request.run(),
                0,
                Printable.shorten(request.name(), 200),
                parts.stream().map(part -> allocation.nodes().get(part.rank())).toList(),
                request.wish().tasks(),
                parts.stream().mapToInt(StepRequest.Part::cpus).sum(),
                0,
                0,
                0);
        int number =
                manager.ask(call.caller(), new SlurmSteps.NumberStep(record)).count();
        step.ifBroken = new StepRequest.EndStep(request.run(), number, KILLED);
        return new StepRequest.Begun(number, parts);
    }

    private List<StepRequest.Part> take(Begun step, Allocation allocation, StepRequest.Wish wish)
            throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        synchronized (planners) {
            while (true) {
                StepPlanner planner = planners.getOrDefault(allocation.run(), new StepPlanner(allocation));
                List<StepRequest.Part> parts = planner.take(step, wish);
                if (!planner.isIdle()) {
                    planners.put(allocation.run(), planner);
                }
                if (!parts.isEmpty() || System.nanoTime() - deadline > 0) {
                    return parts;
                }
                TimeUnit.NANOSECONDS.timedWait(planners, deadline - System.nanoTime());
            }
        }
    }

    private boolean lasts(Call call, long run) {
        return look(slurm -> slurm.lasts(call.caller(), run));
    }

    private StepRequest.Posted post(Call call, StepRequest.PostParcel request) throws InterruptedException {
        if (!lasts(call, request.run())) {
            throw new RefusedException(Refusal.Code.NOT_FOUND, "Job/step already completing or completed");
        }
        return boxes.post(new Mailboxes.Address(request.run(), request.box()), request.parcel(), PATIENCE);
    }

    private StepRequest.Collected collect(Call call, StepRequest.CollectParcels request) throws InterruptedException {
        Mailboxes.Collector collector = call.scoped(Mailboxes.Collector.class, () -> boxes.new Collector());
        Mailboxes.Address address = new Mailboxes.Address(request.run(), request.box());
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (lasts(call, request.run())) {
            List<StepRequest.Parcel> parcels =
                    collector.collect(address, request.taken(), request.waits() ? LOOK_FOR_END : Duration.ZERO);
            if (!parcels.isEmpty() || !request.waits() || System.nanoTime() - deadline > 0) {
                return new StepRequest.Collected(parcels, false);
            }
        }
        return new StepRequest.Collected(List.of(), true);
    }
}
