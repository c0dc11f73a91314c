package org.dandori.files.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.paths.FileNames;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.text.Printable;
import org.dandori.table.Task;

/** Links travel as what they point to, so none among a private folder's outputs may point at what is not the task's. */
final class OutputLinks {
    private OutputLinks() {}

    static void requireNoneOut(Path folder, Task task, Rights rights) throws IOException, RunException {
        Path root = rights.call(() -> folder.toRealPath());
        for (String output : task.outputs()) {
            String escaping = rights.call(() -> linkOut(root, output));
            if (!escaping.isEmpty()) {
                throw new RunException(
                        Ending.Kind.FAILED,
                        "its output " + Printable.quote(escaping)
                                + " is a link that leads out of its folder; copy the file instead");
            }
        }
    }

    private static String linkOut(Path root, String path) throws IOException {
        Path place = root.resolve(path);
        if (!Files.exists(place)) {
            return "";
        }
        if (!place.toRealPath().startsWith(root)) {
            return path;
        }
        boolean loops = Files.isSymbolicLink(place)
                && place.resolveSibling("").toRealPath().startsWith(place.toRealPath());
        for (Path child : Files.isDirectory(place) && !loops ? Disk.children(place) : List.<Path>of()) {
            String below = path + "/" + FileNames.of(child);
            String found = Files.isRegularFile(child, LinkOption.NOFOLLOW_LINKS) ? "" : linkOut(root, below);
            if (!found.isEmpty()) {
                return found;
            }
        }
        return "";
    }
}
