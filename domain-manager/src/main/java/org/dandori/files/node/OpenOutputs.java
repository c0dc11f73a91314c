package org.dandori.files.node;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.agent.extension.Host;
import org.dandori.agent.extension.RunException;
import org.dandori.internal.folder.Rights;
import org.dandori.internal.folder.outputs.SetAside;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.files.FileOrder;

/**
 * The outputs that runs on this node have set aside in jobs' folders. They are noted on the node's own disk, so that
 * its next life can put back what a dead one left half written.
 */
final class OpenOutputs {
    /** One run's outputs, and the name that it has in their journals. */
    record OpenAttempt(FileOrder.Owner owner, String attempt, List<String> outputs) {}

    private final Host host;
    private final Path folder;
    private final List<Path> leftOpen;

    OpenOutputs(Host host) {
        this.host = host;
        folder = host.folder("outputs");
        File[] notes = host.hasTakenOver() ? null : folder.toFile().listFiles();
        leftOpen =
                notes == null ? List.of() : Stream.of(notes).map(File::toPath).toList();
    }

    void opened(long run, OpenAttempt open) throws IOException {
        Files.write(noteOf(run), Json.bytes(open));
    }

    void closed(long run) throws IOException {
        Files.deleteIfExists(noteOf(run));
    }

    private Path noteOf(long run) {
        return folder.resolve(ProcessHandle.current().pid() + "-" + run);
    }

    /** May block. The last life's processes must be dead. */
    void undoLastLife() {
        for (Path note : leftOpen) {
            try {
                undo(Json.read(Files.readAllBytes(note), OpenAttempt.class));
            } catch (IOException | RunException e) {
                host.note("could not put back the outputs of a run of an earlier life: " + e.getMessage());
            }
            if (!note.toFile().delete()) {
                host.note("could not delete " + note);
            }
        }
    }

    private void undo(OpenAttempt open) throws IOException, RunException {
        Rights rights =
                NodeJob.rightsOf(host.admit(open.owner().user(), open.owner().account()));
        Path root = Path.of(open.owner().folder());
        for (String output : open.outputs()) {
            SetAside aside = new SetAside(root, output);
            if (rights.call(aside::isUnproven)) {
                rights.run(() -> aside.undo(open.attempt()));
            }
        }
    }
}
