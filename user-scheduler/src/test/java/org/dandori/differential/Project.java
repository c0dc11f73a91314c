package org.dandori.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.folder.Disk;
import org.jspecify.annotations.Nullable;

/** A job's folder as its user keeps it, and what a run should make of it. */
final class Project {
    private final Path folder;
    private final Path scratch;
    private final Traps traps;
    private final List<String> story;
    private Workflow workflow;
    private Workflow previous;
    private @Nullable Snapshot expected;
    private List<String> expectedSights = List.of();

    /** @param scratch a folder on the same disk */
    Project(Path folder, Path scratch, Workflow workflow, Traps traps, List<String> story) throws IOException {
        this.folder = folder;
        this.scratch = scratch;
        this.traps = traps;
        this.story = story;
        this.workflow = workflow;
        previous = workflow;
        write(folder, workflow.files());
    }

    Path folder() {
        return folder;
    }

    Workflow workflow() {
        return workflow;
    }

    void change(Workflow next, String what) throws IOException {
        story.add(what);
        Map<String, String> before = workflow.files();
        Map<String, String> changed = next.files();
        for (String path : before.keySet()) {
            if (!changed.containsKey(path)) {
                Files.delete(folder.resolve(path));
            }
        }
        changed.entrySet().removeAll(before.entrySet());
        write(folder, changed);
        previous = workflow;
        workflow = next;
        expected = null;
    }

    void undo() throws IOException {
        change(previous, "undo the last change");
    }

    void delete(String output) throws IOException {
        story.add("delete " + output);
        Disk.deleteTree(folder.resolve(output));
    }

    void damage(String output) throws IOException {
        if (Files.exists(folder.resolve(output))) {
            story.add("damage " + output);
            Files.writeString(folder.resolve(output), "damaged\n");
        }
    }

    /** By renaming, as a careful editor does, so that a running task never reads half a file. */
    private void write(Path root, Map<String, String> files) throws IOException {
        for (Map.Entry<String, String> file : files.entrySet()) {
            Path draft = Files.writeString(scratch.resolve("draft"), file.getValue());
            if (file.getValue().startsWith("#!")) {
                Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwxr-xr-x"));
            }
            Path target = root.resolve(file.getKey());
            Files.createDirectories(target.getParent());
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** What the oracle makes, temporaries included. */
    Snapshot expected() throws IOException {
        if (expected == null) {
            Path fresh = scratch.resolve("oracle");
            Disk.deleteTree(fresh);
            write(fresh, workflow.files());
            expected = Oracle.run(workflow, fresh);
            expectedSights = traps.takeWanted();
        }
        return expected;
    }

    /** How the folder differs from the oracle's, temporaries aside, and what the steps without outputs did not see. */
    List<String> faults() throws IOException {
        List<String> faults =
                Snapshot.of(folder).only(this::lasts).differences(expected().only(this::lasts));
        List<String> seen = traps.seen();
        expectedSights.stream()
                .filter(sight -> !seen.contains(sight))
                .forEach(sight -> faults.add("a check should have seen " + sight + ", not " + seen));
        return faults;
    }

    /** A folder that held only temporaries may stay or go. */
    private boolean lasts(String path) {
        return workflow.sources().containsKey(path)
                || workflow.steps().stream()
                        .filter(step -> step.has(Step.Trait.TEMPORARY))
                        .noneMatch(step -> step.covers(path)
                                || (path.endsWith("/") && step.output().startsWith(path)));
    }

    Set<String> temporariesLeft() throws IOException {
        return Snapshot.of(folder)
                .only(path -> !lasts(path) && !path.endsWith("/"))
                .files()
                .keySet();
    }
}
