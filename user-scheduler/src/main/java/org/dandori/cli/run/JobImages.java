package org.dandori.cli.run;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.cli.Context;
import org.dandori.internal.format.table.LoadedTable;
import org.dandori.internal.image.ImageName;
import org.dandori.internal.image.Registry;
import org.dandori.internal.packing.TaskPages;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/**
 * Settles a job's images as it is submitted. A tag gets the digest that it stands for now, so that all tasks run the same
 * image on every node, and a result is reused only for the image that made it.
 */
final class JobImages {
    private final Context context;
    private final LoadedTable loaded;
    private final boolean followsOtherJobs;
    private final Map<String, String> settled = new HashMap<>();

    /** Why each gave no answer. One that is down is not waited for twice. */
    private final Map<String, String> silentRegistries = new HashMap<>();

    private JobImages(Context context, LoadedTable loaded, boolean followsOtherJobs) {
        this.context = context;
        this.loaded = loaded;
        this.followsOtherJobs = followsOtherJobs;
    }

    /** @throws InputException if an image is certain not to be there */
    static List<Task> settle(Context context, LoadedTable loaded, boolean followsOtherJobs) {
        List<Task> tasks = loaded.table().tasks();
        for (Task task : TaskPages.examples(tasks)) {
            if (!task.image().isEmpty()) {
                List<Task> settled = new TaskPages(tasks);
                settled.replaceAll(new JobImages(context, loaded, followsOtherJobs)::settle);
                return settled;
            }
        }
        return tasks;
    }

    private Task settle(Task task) {
        if (task.image().isEmpty()) {
            return task;
        }
        String image = settled.computeIfAbsent(task.image(), typed -> {
            if (ImageName.parse(typed) instanceof ImageName.InRegistry reference) {
                return reference.digest().isEmpty() ? withDigest(task, reference) : typed;
            }
            requireFile(task);
            return typed;
        });
        return image.equals(task.image()) ? task : task.toBuilder().image(image).build();
    }

    private String withDigest(Task task, ImageName.InRegistry reference) {
        String trouble = silentRegistries.get(reference.registry());
        if (trouble == null) {
            try {
                Optional<String> digest = new Registry(context.environment()).digestOf(reference);
                return task.image() + "@"
                        + digest.orElseThrow(() -> fault(task, "is not in the registry " + reference.registry()));
            } catch (SocketTimeoutException silence) {
                trouble = "it does not answer";
                silentRegistries.put(reference.registry(), trouble);
            } catch (IOException failed) {
                trouble = Printable.line(String.valueOf(failed.getMessage()));
            }
        }
        context.warn(loaded.locationOf(task.id()) + ": " + reference.registry() + " did not say what "
                + Printable.quote(task.image()) + " stands for (" + trouble + "). Each node will ask for itself, and"
                + " nothing is reused; add the digest, as in NAME@sha256:..., to avoid that");
        return task.image();
    }

    /** One outside the job's folder may be on the nodes alone. */
    private void requireFile(Task task) {
        String path = ImageName.fileOf(task, loaded.folder().toString());
        Path file = loaded.folder().resolve(path);
        if (Files.isDirectory(file)) {
            throw fault(task, "is a folder; make a file of it with 'apptainer build FILE.sif FOLDER'");
        }
        if (!Files.exists(file)
                && !path.startsWith("/")
                && !followsOtherJobs
                && task.after().isEmpty()
                && loaded.table().files().keySet().stream().noneMatch(placed -> covers(placed, path))
                && loaded.table().tasks().stream()
                        .flatMap(other -> other.outputs().stream())
                        .noneMatch(output -> covers(output, path))) {
            throw fault(task, "is not in " + Printable.line(loaded.folder().toString()) + ", and no task outputs it");
        }
    }

    private boolean covers(String declared, String path) {
        return declared.indexOf('\0') < 0
                && FilePaths.covers(FilePaths.normalize(loaded.folder().toString(), declared), path);
    }

    private InputException fault(Task task, String what) {
        return new InputException(
                loaded.locationOf(task.id()), "the image " + Printable.quote(task.image()) + " " + what);
    }
}
