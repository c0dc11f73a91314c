package org.dandori.cli.slurm.steps;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.slurm.client.Controller;
import org.dandori.cli.slurm.client.SlurmFailure;
import org.dandori.cli.slurm.options.Options;
import org.dandori.cli.slurm.show.Row;
import org.dandori.internal.protocol.slurm.SlurmRequest;
import org.dandori.internal.protocol.slurm.SlurmState;
import org.dandori.internal.protocol.slurm.StepMessage;
import org.dandori.internal.protocol.slurm.StepRequest;
import org.dandori.internal.slurm.Allocation;
import org.dandori.internal.slurm.JobId;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/** An allocation that this command has asked for. It ends when the command does, however that happens. */
public final class OwnAllocation {
    private static final Duration LOOK = Duration.ofMillis(25);
    private static final int MOST_LOOKS = 200;

    private final Context context;
    private final Controller controller;
    private final String command;
    private final JobId id;
    private volatile boolean released;
    private @Nullable Allocation allocation;

    /** @param command its name, for messages */
    public OwnAllocation(Context context, Controller controller, String command, String job) {
        this.context = context;
        this.controller = controller;
        this.command = command;
        id = JobId.of(Long.parseLong(job));
    }

    /** Waits until it is granted. A signal meanwhile gives it up. */
    public Allocation await(Options options) throws IOException, InterruptedException {
        context.signals().listen();
        double patience = !options.has("immediate")
                ? Double.POSITIVE_INFINITY
                : options.text("immediate").isEmpty() ? 1 : options.count("immediate");
        long began = System.nanoTime();
        boolean announced = false;
        try (Controller waiting = controller.another()) {
            while (true) {
                StepRequest.Granted granted = waiting.call(new StepRequest.AwaitAllocation(id));
                Allocation found = granted.allocation();
                if (found != null) {
                    say(announced && !options.has("quiet"), "job " + id.text() + " has been allocated resources");
                    keep(found);
                    return found;
                }
                if (granted.over()) {
                    throw new SlurmFailure("Job allocation " + id.text() + " has been revoked" + cause());
                }
                if (row().state() == SlurmState.PENDING) {
                    if (System.nanoTime() - began > patience * 1e9) {
                        cancel();
                        throw new SlurmFailure("Unable to allocate resources: Requested nodes are busy");
                    }
                    say(!announced && !options.has("quiet"), "job " + id.text() + " queued and waiting for resources");
                    announced = true;
                }
            }
        } catch (InterruptedException signalled) {
            context.signals().take();
            cancel();
            throw new SlurmFailure("Job allocation " + id.text() + " has been revoked");
        }
    }

    private void say(boolean wanted, String message) {
        if (wanted) {
            context.say(command + ": " + message);
        }
    }

    private void cancel() throws IOException, InterruptedException {
        controller.call(new SlurmRequest.CancelSlurmJobs(List.of(id)));
    }

    private Row row() throws IOException, InterruptedException {
        return Row.of(controller.call(SlurmRequest.ListSlurmJobs.of(List.of(id), true)), false)
                .get(0);
    }

    private String cause() throws IOException, InterruptedException {
        Row row = row();
        return row.run().message().isEmpty() ? "" : ": " + row.run().message();
    }

    private void keep(Allocation granted) {
        allocation = granted;
        Threads.start("allocation", () -> {
            try (Inbox heartbeats = new Inbox(controller, granted.run(), Inbox.OF_OWNER)) {
                heartbeats.next();
                say(!released, "Job allocation " + id.text() + " has been revoked.");
            } catch (InterruptedException never) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** Ends it with the command's status, and returns that; or a failure, if it had been ended by something else. */
    public int release(int status) throws IOException, InterruptedException {
        released = true;
        if (row().state() == SlurmState.RUNNING) {
            long run = Objects.requireNonNull(allocation).run();
            try (Outbox first = new Outbox(controller, run, StepRequest.boxOfRank(0), () -> {})) {
                first.send(new StepMessage.Release(status));
                first.flush();
            }
        }
        Row row = row();
        for (int looks = 0; !row.state().ended() && looks < MOST_LOOKS; looks++) {
            Thread.sleep(LOOK.toMillis());
            row = row();
        }
        if (!row.state().ended() && row.state() != SlurmState.COMPLETING) {
            cancel();
        }
        boolean ownEnd = row.state() == SlurmState.COMPLETED || (row.state() == SlurmState.FAILED && status != 0);
        boolean cutShort = !ownEnd && (row.state().ended() || row.state() == SlurmState.COMPLETING);
        say(cutShort, "error: job " + id.text() + " ended as " + row.state() + cause());
        return cutShort ? Math.max(status, Exit.FAILED) : status;
    }
}
