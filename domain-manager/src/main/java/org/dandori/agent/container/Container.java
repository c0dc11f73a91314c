package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.extension.RunException;
import org.dandori.agent.gpu.FoundGpu;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.Pty;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.command.TaskVariables;
import org.dandori.internal.protocol.job.Ending;
import org.jspecify.annotations.Nullable;

/** One run's container, from its unpacked image to the clearing up. Used on the run's own thread. */
public final class Container implements AutoCloseable {
    private final Assignment run;
    private final ContainerRuntime runtime;
    private final UnpackedImages.Use image;
    private final RuntimeCalls calls;
    private @Nullable Scratch scratch;

    Container(Assignment run, ContainerRuntime runtime, UnpackedImages.Use image, RuntimeCalls calls) {
        this.run = run;
        this.runtime = runtime;
        this.image = image;
        this.calls = calls;
    }

    /**
     * The launch that runs the given one inside the image.
     *
     * @param ofAgent the folder where the agent keeps what it gives to tasks
     */
    public Launch around(Launch task, Path ofAgent, List<FoundGpu> gpus) throws IOException {
        Scratch own = calls.open(run.account(), task.mark());
        scratch = own;
        Path root = image.folder().resolve("root");
        Map<String, String> variables = task.environment();
        List<Path> given = new ArrayList<>(List.of(ofAgent));
        Stream.of("HOME", TaskVariables.SOCKET)
                .map(variables::get)
                .filter(path -> path != null && path.startsWith("/"))
                .forEach(path -> given.add(Path.of(path)));
        Path folder = Path.of(Objects.requireNonNull(variables.get(TaskVariables.FOLDER)));
        List<Path> mounts = run.asUser(() -> Mounts.of(root, run.start().task(), folder, given));
        Map<String, String> ofImage = run.asUser(() -> runtime.variablesOf(image.folder()));
        Path script = own.write("task", EntryScript.of(run, task, ofImage, started()));
        ContainerRuntime.Request request = new ContainerRuntime.Request(
                root,
                mounts,
                script,
                gpus.stream().map(FoundGpu::vendor).collect(Collectors.toSet()),
                Pty.isAmong(task.outputs()));
        return new Launch(
                runtime.command(request, own),
                own.variablesFor(runtime),
                task.folder(),
                task.outputs(),
                task.account(),
                task.limits(),
                ProcessSettings.NONE);
    }

    record HandedContainer(
            ContainerRuntime runtime,
            String image,
            String scratch,
            Scratch.User user,
            String mark,
            String searchPath) {}

    public void handOver(Notes notes) {
        Scratch own = Objects.requireNonNull(scratch);
        String name = String.valueOf(image.folder().getFileName());
        notes.put(
                new HandedContainer(runtime, name, own.folder().toString(), own.user(), own.mark(), own.searchPath()));
    }

    static Container takeOver(HandedContainer handed, Assignment run, UnpackedImages images, RuntimeCalls calls) {
        Container container = new Container(run, handed.runtime(), images.hold(handed.image()), calls);
        container.scratch = new Scratch(
                Path.of(handed.scratch()), run.account(), handed.user(), handed.mark(), handed.searchPath());
        calls.spareScratches();
        return container;
    }

    /** A file that appears as the task begins. Known after {@link #around}. */
    public Path started() {
        return Objects.requireNonNull(scratch).folder().resolve("started");
    }

    /** Comes before each start, as a task that has saved starts again. */
    public void reset() throws IOException {
        run.asUser(() -> Files.deleteIfExists(started()));
    }

    /**
     * Throws if the status that the process ended with was the runtime's own, and not the task's.
     *
     * @param errors the end of what was printed
     */
    public void requireStarted(Supplier<String> errors) throws RunException {
        if (!Files.exists(started())) {
            throw new RunException(
                    Ending.Kind.UNFIT,
                    runtime.name() + " could not start its container: " + RuntimeCalls.complaint(errors.get()));
        }
    }

    @Override
    public void close() {
        if (scratch != null) {
            calls.close(scratch);
        }
        image.close();
    }
}
