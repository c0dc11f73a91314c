package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.PathSet;
import org.dandori.internal.text.Vocabulary;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;

/** Tells which of the paths that a task names its result can depend on. No disk is asked. */
public final class Relevance {
    private static final List<String> NEVER = List.of("/dev", "/proc", "/sys", "/run", ".dandori");
    private static final Set<String> SCRATCH = Vocabulary.of("/ /tmp /var/tmp /scratch .. /* /tmp/*");

    private final List<String> inputList;
    private final List<String> outputList;
    private final PathSet inputs;
    private final PathSet outputs;
    /** Its scripts expect a folder with its inputs and no other data, as those written for HTCondor do. */
    private final boolean listsItsData;

    private final Set<String> redirected = new HashSet<>();

    public Relevance(Task task, Findings findings) {
        inputList = new ArrayList<>(task.inputs());
        inputList.removeAll(new HashSet<>(task.found()));
        outputList = task.outputs();
        listsItsData = task.folder() == FolderUse.PRIVATE && !inputList.isEmpty();
        inputs = new PathSet(inputList);
        outputs = new PathSet(outputList);
        for (Reference reference : findings.references) {
            if (reference.use() == Use.REDIRECTED) {
                redirected.add(reference.path());
            }
        }
    }

    /** Whether it is a folder that may be read, of which the table has picked some files. The rest is often other tasks'. */
    public boolean isPartlyRead(Reference reference) {
        return reference.use() == Use.READ
                && !reference.inScript()
                && isPartlyDeclared(reference)
                && !outputs.leadsTo(reference.path());
    }

    /** A pattern such as {@code data/*.fq} picks nothing for this task in particular. */
    private boolean isPartlyDeclared(Reference reference) {
        String path = reference.path();
        return inputs.leadsTo(path)
                && reference.use() != Use.SEARCHED
                && inputList.stream().noneMatch(input -> input.startsWith(path + "/*"));
    }

    public boolean counts(Reference reference) {
        String path = reference.path();
        if (!reference.use().reads() || path.equals(".") || SCRATCH.contains(path) || isOutput(path) || isNever(path)) {
            return false;
        }
        if (listsItsData && reference.inScript() && reference.use() != Use.CODE && FilePaths.isInside(path)) {
            return false;
        }
        if (reference.glob()) {
            // A table that declares one of the files has said which is meant, and whether it is read or written.
            return reference.use() != Use.GUESSED
                    || Stream.concat(
                                    inputList.stream(),
                                    reference.inScript()
                                            ? outputList.stream().filter(output -> !redirected.contains(output))
                                            : Stream.empty())
                            .noneMatch(own -> FilePaths.covers(path, own));
        }
        if (isPartlyDeclared(reference)) {
            return false;
        }
        // A folder of outputs is named so that they go there, unless they get there by redirection.
        return !outputs.leadsTo(path)
                || reference.use() == Use.SEARCHED
                || outputList.stream()
                        .allMatch(output -> !FilePaths.isUnder(path, output) || redirected.contains(output));
    }

    public boolean isOutput(String path) {
        return outputs.covers(path);
    }

    /** Whether the task looks through the whole of the job's folder, and does not say for what. */
    boolean searchesAll(Reference reference) {
        return reference.use() == Use.SEARCHED && reference.path().equals(".") && inputList.isEmpty();
    }

    /**
     * Whether it is a repository that the task neither makes nor declares whole. Its answers depend on its working
     * files too, and the input {@code .} leaves the repository itself out.
     */
    public boolean isUndeclaredRepository(Reference reference) {
        if (reference.use() != Use.REPOSITORY) {
            return false;
        }
        String whole = FilePaths.parent(reference.path());
        return !isOutput(reference.path())
                && inputList.stream().noneMatch(input -> !input.equals(".") && FilePaths.covers(input, whole));
    }

    private static boolean isNever(String path) {
        for (String folder : NEVER) {
            if (FilePaths.isUnder(folder, path)) {
                return true;
            }
        }
        return path.contains("__pycache__");
    }
}
