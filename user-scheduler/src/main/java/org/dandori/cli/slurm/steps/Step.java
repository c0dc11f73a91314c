package org.dandori.cli.slurm.steps;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.options.SlurmValues;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.FilePatterns;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.threads.Threads;

/** One run of {@code srun} within an allocation. */
public final class Step {
    private static final int PIECE_BYTES = 32 * 1024;
    private static final int SIGNALLED = 128;
    private static final Duration LOOK = Duration.ofMillis(200);
    private static final Duration BEFORE_KILL = Duration.ofSeconds(2);

    private final Context context;
    private final Controller controller;
    private final Options options;
    private final Allocation allocation;
    private final int ownRank;
    private final List<NodeTasks> local = new CopyOnWriteArrayList<>();
    private final List<Outbox> remote = new CopyOnWriteArrayList<>();
    private final List<Outbox> remoteInput = new ArrayList<>();
    private final Set<Integer> running = new HashSet<>();
    private final BlockingQueue<Integer> signals = new LinkedBlockingQueue<>();
    private OutputStream output;
    private OutputStream errors;
    private int number;
    private int status;
    private boolean anyExited;
    private boolean unwritable;

    /** @param ownRank negative outside the allocation */
    public Step(Context context, Controller controller, Options options, Allocation allocation, int ownRank) {
        this.context = context;
        this.controller = controller;
        this.options = options;
        this.allocation = allocation;
        this.ownRank = ownRank;
        output = context.out();
        errors = context.err();
    }

    /** Returns the highest status of its tasks. */
    public int run() throws IOException, InterruptedException {
        StepRequest.Wish wish = StepWishes.of(options, context.environment(), allocation, ownRank);
        double limit = SlurmValues.timeLimit(options.text("time", "0"));
        try (Controller holder = controller.another()) {
            StepOrders orders = new StepOrders(context, options, allocation, wish, begin(holder, wish));
            number = orders.begun().step();
            List<Runnable> restore = new ArrayList<>();
            int result = Exit.FAILED;
            try (Inbox results = new Inbox(controller, allocation.run(), Inbox.ofStep(number))) {
                Map<Integer, StepMessage.StartTasks> byRank = orders.byRank();
                openFiles(orders);
                passOnSignals(restore);
                start(byRank, results);
                result = await(limit);
            } finally {
                restore.forEach(Runnable::run);
                Stream.concat(remote.stream(), remoteInput.stream()).forEach(Outbox::close);
                end(holder, result);
            }
            return result;
        }
    }

    private StepRequest.Begun begin(Controller holder, StepRequest.Wish wish) throws IOException, InterruptedException {
        String name = options.text("job-name", new File(options.rest().get(0)).getName());
        for (int tries = 0; ; tries++) {
            StepRequest.Begun begun;
            try {
                begun = holder.call(new StepRequest.BeginStep(allocation.run(), name, wish));
            } catch (RefusedException refused) {
                throw new SlurmFailure(
                        "Unable to create step for job " + allocation.number() + ": " + refused.getMessage());
            }
            if (!begun.parts().isEmpty()) {
                return begun;
            }
            if (options.has("immediate")) {
                throw new SlurmFailure(
                        "Unable to create step for job " + allocation.number() + ": Requested nodes are busy");
            }
            if (tries == 20 && !options.has("quiet")) {
                context.say("srun: Job " + allocation.number() + " step creation temporarily disabled, retrying");
            }
        }
    }

    private void end(Controller holder, int result) throws IOException, InterruptedException {
        try {
            holder.call(new StepRequest.EndStep(allocation.run(), number, result));
        } catch (RefusedException over) {
            // The job has ended, and the step with it.
        }
    }

    private void openFiles(StepOrders orders) throws IOException {
        Map<String, OutputStream> opened = new HashMap<>();
        for (String pattern : new TreeSet<>(List.of(orders.output(), orders.error()))) {
            if (!pattern.isEmpty() && !FilePatterns.differsByTask(pattern)) {
                opened.put(
                        pattern,
                        NodeTasks.open(orders.folder().resolve(orders.names(0).fill(pattern)), orders.appends()));
            }
        }
        output = opened.getOrDefault(orders.output(), output);
        errors = opened.getOrDefault(orders.error(), errors);
    }

    private void passOnSignals(List<Runnable> restore) {
        for (String name : List.of("INT", "HUP", "TERM", "USR1", "USR2", "ALRM")) {
            if (!name.equals("USR2") || context.environment().containsKey(SlurmVariables.JVM_SIGNAL)) {
                restore.add(context.signals().intercept(name, () -> {
                    signals.add(SlurmValues.signal(name));
                    wake();
                }));
            }
        }
    }

    private synchronized void wake() {
        notifyAll();
    }

    private void start(Map<Integer, StepMessage.StartTasks> orders, Inbox results) throws InterruptedException {
        synchronized (this) {
            orders.values().forEach(order -> order.tasks().forEach(task -> running.add(task.number())));
        }
        if (!orders.keySet().equals(Set.of(ownRank))) {
            Threads.start("step-results", () -> collect(results, orders));
        }
        for (Map.Entry<Integer, StepMessage.StartTasks> entry : orders.entrySet()) {
            StepMessage.StartTasks order = entry.getValue();
            if (entry.getKey() == ownRank) {
                NodeTasks tasks = new NodeTasks(order, context.environment(), this::hear);
                local.add(tasks);
                tasks.start();
                continue;
            }
            Outbox box =
                    new Outbox(controller, allocation.run(), StepRequest.boxOfRank(entry.getKey()), () -> lose(order));
            remote.add(box);
            box.send(order);
            if (order.tasks().stream().anyMatch(StepMessage.StepTask::fed)) {
                remoteInput.add(
                        new Outbox(controller, allocation.run(), Inbox.ofInput(number, entry.getKey()), () -> {}));
            }
        }
        if (orders.values().stream().flatMap(order -> order.tasks().stream()).anyMatch(StepMessage.StepTask::fed)) {
            Threads.start("step-input", this::feed);
        }
    }

    private void collect(Inbox results, Map<Integer, StepMessage.StartTasks> orders) {
        try {
            for (StepMessage message = results.next(); message != null; message = results.next()) {
                if (message instanceof StepMessage.TaskExited) {
                    results.confirm();
                }
                try {
                    hear(message);
                } catch (IOException full) {
                    signals.add(NodeTasks.SIGKILL);
                }
            }
        } catch (InterruptedException never) {
            Thread.currentThread().interrupt();
        }
        orders.forEach((rank, order) -> {
            if (rank != ownRank) {
                lose(order);
            }
        });
    }

    /** Its node will not be heard from again. */
    private synchronized void lose(StepMessage.StartTasks order) {
        if (running.removeAll(
                order.tasks().stream().map(StepMessage.StepTask::number).toList())) {
            context.say("srun: error: " + order.names().node() + ": Job step aborted");
            status = Math.max(status, SIGNALLED + NodeTasks.SIGKILL);
            anyExited = true;
            notifyAll();
        }
    }

    private void hear(StepMessage message) throws IOException {
        if (message instanceof StepMessage.TaskOutput piece) {
            write(piece.errors() ? errors : output, piece.bytes());
        } else if (message instanceof StepMessage.TaskExited exit) {
            exited(exit);
        }
    }

    private void write(OutputStream stream, byte[] bytes) throws IOException {
        try {
            stream.write(bytes);
            stream.flush();
            if (stream instanceof PrintStream printing && printing.checkError()) {
                throw new IOException("the output cannot be written");
            }
        } catch (IOException failed) {
            synchronized (this) {
                unwritable = true;
            }
            throw failed;
        }
    }

    private synchronized void exited(StepMessage.TaskExited exit) {
        if (exit.status() != 0) {
            String how = switch (exit.status() - SIGNALLED) {
                case NodeTasks.SIGKILL -> "Killed";
                case NodeTasks.SIGTERM -> "Terminated";
                default -> "Exited with exit code " + exit.status();
            };
            context.say("srun: error: " + exit.node() + ": task " + exit.task() + ": " + how);
        }
        status = Math.max(status, exit.status());
        anyExited = true;
        running.remove(exit.task());
        notifyAll();
    }

    private void feed() {
        byte[] buffer = new byte[PIECE_BYTES];
        try {
            for (int count = 1; count > 0; ) {
                while (context.terminal().feedsIn() && isInBackground()) {
                    Thread.sleep(LOOK.toMillis());
                }
                count = read(buffer);
                byte[] piece = Arrays.copyOf(buffer, count);
                for (Outbox box : remoteInput) {
                    box.send(new StepMessage.TaskInput(piece));
                }
                local.forEach(tasks -> tasks.feed(piece));
            }
        } catch (InterruptedException never) {
            Thread.currentThread().interrupt();
        }
    }

    private int read(byte[] buffer) {
        try {
            return Math.max(0, context.in().read(buffer));
        } catch (IOException closed) {
            return 0;
        }
    }

    /** Reading the terminal from there would stop this process. */
    private static boolean isInBackground() {
        try {
            String stat = Files.readString(Path.of("/proc/self/stat"));
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            return !fields[5].equals("-1") && !fields[2].equals(fields[5]);
        } catch (IOException notLinux) {
            return false;
        }
    }

    private int await(double limit) throws InterruptedException {
        String onBadExit =
                options.text("kill-on-bad-exit", context.environment().getOrDefault("SLURM_KILL_BAD_EXIT", "0"));
        int afterFirst = options.text("wait", "0").equals("0") ? 0 : options.count("wait");
        StepDeadline deadline = new StepDeadline(limit);
        boolean interrupted = false;
        while (true) {
            synchronized (this) {
                if (signals.isEmpty() && !running.isEmpty()) {
                    wait(LOOK.toMillis());
                }
                if (running.isEmpty()) {
                    return unwritable || deadline.hasTerminated() ? Math.max(status, Exit.FAILED) : status;
                }
                if (status != 0 && !onBadExit.equals("0")) {
                    deadline.endWithin(Duration.ZERO, BEFORE_KILL);
                } else if (anyExited && afterFirst > 0) {
                    deadline.endWithin(Duration.ofSeconds(afterFirst), BEFORE_KILL);
                }
            }
            for (Integer signal = signals.poll(); signal != null; signal = signals.poll()) {
                boolean interrupt = signal == SlurmValues.signal("INT");
                if (signal == NodeTasks.SIGTERM || (interrupt && interrupted)) {
                    deadline.endWithin(Duration.ZERO, BEFORE_KILL);
                } else {
                    send(signal);
                }
                interrupted |= interrupt;
            }
            send(deadline.signalDue(LOOK));
        }
    }

    private void send(int signal) throws InterruptedException {
        for (Outbox box : signal == 0 ? List.<Outbox>of() : remote) {
            box.send(new StepMessage.SignalTasks(number, signal));
        }
        for (NodeTasks tasks : signal == 0 ? List.<NodeTasks>of() : local) {
            tasks.signal(signal);
        }
    }
}
