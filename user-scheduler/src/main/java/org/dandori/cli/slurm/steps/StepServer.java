package org.dandori.cli.slurm.steps;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/** What a rank without a script runs: it starts the steps that it is sent, for as long as the allocation lasts. */
public final class StepServer {
    private static final int TERMINATED = 128 + NodeTasks.SIGTERM;

    private final Context context;
    private final Controller controller;
    private final Allocation allocation;
    private final int rank;
    private final Map<Integer, NodeTasks> steps = new HashMap<>();
    private @Nullable Integer status;
    private boolean patient;

    private StepServer(Context context, Controller controller, Allocation allocation, int rank) {
        this.context = context;
        this.controller = controller;
        this.allocation = allocation;
        this.rank = rank;
    }

    /** Returns the rank's exit status. */
    public static int serve(Context context, Controller controller) throws IOException, InterruptedException {
        while (true) {
            StepRequest.Granted granted = controller.call(new StepRequest.AwaitAllocation(null));
            Allocation allocation = granted.allocation();
            if (allocation != null) {
                return new StepServer(context, controller, allocation, granted.rank()).serve();
            }
            if (granted.over()) {
                return Exit.DONE;
            }
        }
    }

    private int serve() throws InterruptedException {
        // The tasks have been sent the same signal, and have their grace. Ctrl-C on the terminal is for them alone.
        context.signals().intercept("TERM", () -> end(TERMINATED, true));
        context.signals().intercept("HUP", () -> end(TERMINATED, true));
        context.signals().intercept("INT", () -> {});
        if (rank == 0) {
            new Outbox(controller, allocation.run(), Inbox.OF_OWNER, () -> {
                context.say("dandori: the srun or salloc that asked for this allocation has gone");
                end(Exit.FAILED, false);
            });
        }
        Threads.start("step-orders", this::takeOrders);
        return awaitEnd();
    }

    private synchronized void end(int exit, boolean afterSteps) {
        patient = (status == null || patient) && afterSteps;
        status = status != null ? status : exit;
        notifyAll();
    }

    /** The agent ends whatever is still running then. */
    private synchronized int awaitEnd() throws InterruptedException {
        while (status == null || (patient && !steps.isEmpty())) {
            wait();
        }
        return status;
    }

    private void takeOrders() {
        try (Inbox orders = new Inbox(controller, allocation.run(), StepRequest.boxOfRank(rank))) {
            for (StepMessage order = orders.next(); order != null; order = orders.next()) {
                if (order instanceof StepMessage.StartTasks start) {
                    begin(start);
                } else if (order instanceof StepMessage.SignalTasks signal) {
                    signal(signal.step(), signal.signal());
                } else if (order instanceof StepMessage.Release release) {
                    orders.confirm();
                    end(release.status(), false);
                }
            }
            end(Exit.DONE, false);
        } catch (InterruptedException | RuntimeException failed) {
            context.say("dandori: this node can take no more steps: " + failed);
            end(Exit.FAILED, false);
        }
    }

    private void signal(int step, int number) throws InterruptedException {
        NodeTasks tasks;
        synchronized (this) {
            tasks = steps.get(step);
        }
        if (tasks != null) {
            tasks.signal(number);
        }
    }

    private void begin(StepMessage.StartTasks order) throws InterruptedException {
        Outbox results = new Outbox(controller, allocation.run(), Inbox.ofStep(order.step()), () -> {
            try {
                signal(order.step(), NodeTasks.SIGKILL);
            } catch (InterruptedException never) {
                Thread.currentThread().interrupt();
            }
        });
        CountDownLatch running = new CountDownLatch(order.tasks().size());
        NodeTasks tasks = new NodeTasks(order, context.environment(), message -> {
            results.send(message);
            if (message instanceof StepMessage.TaskExited) {
                running.countDown();
            }
        });
        synchronized (this) {
            steps.put(order.step(), tasks);
        }
        tasks.start();
        Inbox input = new Inbox(controller, allocation.run(), Inbox.ofInput(order.step(), rank));
        if (order.tasks().stream().anyMatch(StepMessage.StepTask::fed)) {
            Threads.start("step-input", () -> feed(tasks, input));
        }
        Threads.start("step-end", () -> {
            try (results;
                    input) {
                running.await();
                results.flush();
            } catch (InterruptedException never) {
                Thread.currentThread().interrupt();
            }
            forget(order.step());
        });
    }

    private static void feed(NodeTasks tasks, Inbox input) {
        try {
            for (StepMessage piece = input.next(); piece != null; piece = input.next()) {
                if (piece instanceof StepMessage.TaskInput bytes) {
                    tasks.feed(bytes.bytes());
                }
            }
        } catch (InterruptedException never) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void forget(int step) {
        steps.remove(step);
        notifyAll();
    }
}
