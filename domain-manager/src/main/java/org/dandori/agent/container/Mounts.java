package org.dandori.agent.container;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.outputs.Reads;
import org.dandori.internal.image.InsideImage;
import org.dandori.table.Task;

/** Chooses the node's paths that a task in an image sees. Call it with the task's rights to files. */
final class Mounts {
    private final Set<Path> chosen = new TreeSet<>();

    private Mounts() {}

    /**
     * @param root the unpacked image
     * @param folder the job's, or the private one that stands for it
     * @param more what Dandori itself gives the task
     */
    static List<Path> of(Path root, Task task, Path folder, List<Path> more) throws IOException {
        Mounts mounts = new Mounts();
        for (Path top : Disk.children(Path.of("/"))) {
            if (!InsideImage.isSystemPath(top.toString())
                    && Files.isDirectory(top)
                    && Files.isExecutable(top)
                    && isVacant(root.resolve(top.getFileName()))) {
                mounts.chosen.add(top);
            }
        }
        List<Path> wanted = new ArrayList<>(more);
        wanted.addAll(
                List.of(Path.of("/tmp"), Path.of(InsideImage.LASTING_SCRATCH), folder, folder.resolve(task.dir())));
        for (String input : Reads.of(task)) {
            wanted.add(folder.resolve(InsideImage.mountedFor(input)));
        }
        task.outputs().forEach(output -> wanted.add(folder.resolve(output).resolveSibling("")));
        Set<Path> existing = new TreeSet<>();
        for (Path path : wanted) {
            if (Files.exists(path)) {
                // A link is of no use without what it leads to.
                existing.addAll(List.of(path.normalize(), path.toRealPath()));
            }
        }
        existing.forEach(mounts::add);
        return List.copyOf(mounts.chosen);
    }

    /** Outer paths must come first. */
    private void add(Path path) {
        for (Path above = path; above != null; above = above.getParent()) {
            if (chosen.contains(above)) {
                return;
            }
        }
        if (path.getParent() != null
                && !path.startsWith("/dev")
                && !path.startsWith("/proc")
                && !path.startsWith("/sys")) {
            chosen.add(path);
        }
    }

    private static boolean isVacant(Path inImage) throws IOException {
        return !Files.exists(inImage, LinkOption.NOFOLLOW_LINKS)
                || (Files.isDirectory(inImage, LinkOption.NOFOLLOW_LINKS)
                        && Disk.children(inImage).isEmpty());
    }
}
