package org.dandori.internal.format.dagman;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.format.dagman.CondorLines.Line;
import org.dandori.internal.format.table.TableDraft;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.text.Printable;

/** The files that a DAG names, each read once however often it is used. */
final class DagFiles {
    /** What naming a file costs, in characters, so that files which only name each other reach the limit too. */
    private static final int COST_OF_USE = 100;

    private final TableDraft draft;
    private final String shownFolder;
    private final Map<Path, List<Line>> read = new HashMap<>();

    DagFiles(TableDraft draft, Source dag) {
        this.draft = draft;
        shownFolder = dag.name().substring(0, dag.name().lastIndexOf('/') + 1);
    }

    /** The lines of a file whose path is relative to the table's folder, for the line {@code from}. */
    List<Line> lines(Path path, Line from) {
        List<Line> lines = read.computeIfAbsent(path.normalize(), key -> {
            Path file = draft.folder().resolve(path);
            if (!Files.isRegularFile(file)) {
                throw from.error("there is no file " + Printable.quote(key.toString()));
            }
            return CondorLines.read(Source.of(file, (key.isAbsolute() ? "" : shownFolder) + key));
        });
        draft.grow(COST_OF_USE, from.where());
        return lines;
    }
}
