package org.dandori.internal.format.dagman;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.format.dagman.CondorLines.Line;
import org.jspecify.annotations.Nullable;

/** A node of a DAG, gathering what the file's commands say of it. */
final class DagNode {
    /** A VARS entry; an appended one overrides the submit file, any other is overridden by it. */
    record Variable(SubmitMacros.Setting setting, boolean appended) {}

    final String name;
    final Line line;

    /** Relative to the table's folder. */
    final Path folder;

    /** The submit file or description; of a SUBDAG, the DAG file. */
    final String file;

    final boolean isDag;
    final List<Variable> variables = new ArrayList<>();
    final Set<DagNode> parents = new LinkedHashSet<>();

    /** The submit description's lines where the DAG file itself holds them. */
    @Nullable
    List<Line> inline;

    /** A script and its arguments. */
    @Nullable
    Line pre;

    @Nullable
    Line post;

    /** Its place in the DAG, from 1. */
    int number;

    int preSkip = -1;
    int retries;
    double priority;
    boolean hasChildren;
    boolean noop;
    boolean done;

    DagNode(String name, Line line, Path folder, String file, boolean isDag) {
        this.name = name;
        this.line = line;
        this.folder = folder;
        this.file = file;
        this.isDag = isDag;
    }

    /** Whether something runs before it that could write the files it is described in. */
    boolean followsWork() {
        return !parents.isEmpty() || pre != null;
    }
}
