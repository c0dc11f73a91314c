package org.dandori.differential;

import java.util.List;
import java.util.Set;

/**
 * One row of a random table.
 *
 * @param output what it writes; empty if nothing
 * @param label text that goes into all that it writes, and that an edit changes
 * @param after the steps that it names in {@code after}
 */
record Step(
        String id,
        Kind kind,
        String output,
        List<Read> reads,
        List<String> after,
        Form form,
        Place place,
        Set<Trait> traits,
        String label) {

    enum Kind {
        FILE,
        /** Which files it makes in its folder depends on what it reads. */
        FOLDER,
        /** Two tasks from {@code each}, with a file each in one folder. */
        SWEEP,
        /** Makes a file, and spawns a child that makes another. */
        PARENT,
        /** Rewrites its one input in capitals, which comes to the same however often it is done. */
        UPDATE,
        /** Has no outputs, and deletes the next step's. */
        CLEAN,
        /** Has no outputs, and reports what it reads. */
        CHECK
    }

    /** How the command is written. All but the first call a script, which sources another, which sources a third. */
    enum Form {
        INLINE,
        SCRIPT,
        THROUGH_SH,
        THROUGH_TIMEOUT,
        THROUGH_ENV
    }

    enum Place {
        DEFAULT,
        REPEATABLE,
        PRIVATE,
        SHARED
    }

    enum Trait {
        TEMPORARY,
        RETRIES,
        /** Leaves alone an output file that exists already. */
        SKIPS,
        /** Never truncates its output. */
        APPENDS,
        /** Deletes its output folder first. */
        WIPES,
        /** Waits for its child, and reads the child's output. */
        WAITS,
        NAMES_VARIABLE,
        /** Gets its label through the table's {@code env}. */
        LABEL_IN_ENV
    }

    /**
     * A file, folder or glob that a step reads.
     *
     * @param writer the step that makes it; empty for the user's own
     * @param declared whether it is among the {@code inputs}, or only in the command
     */
    record Read(String path, String writer, boolean declared) {}

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    boolean hasOutputs() {
        return kind != Kind.CLEAN && kind != Kind.CHECK;
    }

    /** Whether the file or folder is this step's output or lies in it. */
    boolean covers(String path) {
        return hasOutputs() && (path.equals(output) || path.startsWith(output + "/"));
    }

    String script() {
        return "scripts/" + id + ".sh";
    }

    String library() {
        return "lib/" + id + ".sh";
    }

    String childId() {
        return id + ".1";
    }

    String childInput() {
        return id + "-child.in";
    }

    String childOutput() {
        return "children/" + id + ".txt";
    }

    Step withLabel(String newLabel) {
        return new Step(id, kind, output, reads, after, form, place, traits, newLabel);
    }

    Step withPlace(Place newPlace) {
        return new Step(id, kind, output, reads, after, form, newPlace, traits, label);
    }
}
