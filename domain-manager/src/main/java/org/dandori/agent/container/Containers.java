package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.extension.Workspace;
import org.dandori.agent.gpu.Vendor;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.Launcher;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.image.ContainerRuntimes;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.threads.Threads;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** The node's means of running tasks in images. It does nothing at the agent's start. Any thread may use it. */
public final class Containers implements AutoCloseable {
    /** A domain that was started for one short command is gone by then. */
    private static final Duration FIRST_TRIAL = Duration.ofSeconds(15);

    /** A later look finds a runtime that has been installed or mended. */
    private static final Duration LATER_TRIALS = Duration.ofMinutes(30);

    private final RuntimeCalls calls;
    private final RuntimeTrials trials;
    private final UnpackedImages images;
    private final Consumer<String> log;
    private final Thread thread = Threads.create("agent-containers", this::watch);
    private volatile String domain = "";

    /**
     * @param state the agent's private folder
     * @param images for unpacked images; other accounts can pass through it
     * @param environment the agent's own
     * @param accounts whether tasks run under their users' accounts
     */
    public Containers(
            Launcher launcher,
            String markPrefix,
            Path state,
            Path images,
            Map<String, String> environment,
            boolean accounts,
            Consumer<String> log) {
        this.log = log;
        calls = new RuntimeCalls(launcher, markPrefix, state, environment, log);
        trials = new RuntimeTrials(calls, environment, accounts);
        this.images = new UnpackedImages(images, calls);
    }

    /** @param news called when the manager should hear {@link #report} at once */
    public void start(Runnable news) {
        trials.onNews(news);
        thread.start();
    }

    /** @param name differs wherever a job's id may have been used before */
    public void enterDomain(String name) {
        domain = name;
    }

    private void watch() {
        try {
            for (Duration pause = FIRST_TRIAL; ; pause = LATER_TRIALS) {
                Thread.sleep(pause.toMillis());
                trials.tryAll(false);
                try {
                    images.trim();
                } catch (IOException failed) {
                    log.accept("could not tidy the unpacked images: " + Disk.explain(failed));
                }
            }
        } catch (InterruptedException closed) {
            // The agent is leaving.
        }
    }

    public ContainerRuntimes report() {
        return trials.report();
    }

    /** Tries the runtimes afresh, which takes a second or so. */
    public List<Check> examine(GpuReport gpus) {
        try {
            return trials.examine(
                    gpus.devices().stream().anyMatch(device -> device.vendor().equals(Vendor.NVIDIA.word())));
        } catch (InterruptedException leaving) {
            Thread.currentThread().interrupt();
            return List.of();
        }
    }

    /**
     * Makes a run's image ready, which may take long.
     *
     * @param say hears what the user should know
     */
    public Container open(Assignment run, Workspace place, Consumer<String> say)
            throws RunException, IOException, InterruptedException {
        Task task = run.start().task();
        if (task.migrate() == Migrate.SNAPSHOT) {
            throw new RunException(Ending.Kind.FAILED, "no snapshot can be taken of a task in an image");
        }
        ContainerRuntime runtime = trials.choose(task.image());
        ImageSource source = new ImageSource(run, place);
        UnpackedImages.Use image = images.obtain(run, runtime.name() + " " + source.identity(domain), folder -> {
            say.accept("unpacking the image for " + runtime.name() + "; the node keeps it for later tasks");
            return source.unpack(runtime, calls, folder);
        });
        return new Container(run, runtime, image, calls);
    }

    /** The container that the last build started for the run, if it started one. */
    public @Nullable Container takeOver(Assignment run, Notes notes) throws IOException {
        return notes.find(Container.HandedContainer.class)
                .map(handed -> Container.takeOver(handed, run, images, calls))
                .orElse(null);
    }

    /** Removes a user's unpacked images, and says how large they are. */
    public long clear(String user, boolean dryRun) throws IOException {
        return images.clear(user, dryRun);
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join(5000);
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        }
    }
}
