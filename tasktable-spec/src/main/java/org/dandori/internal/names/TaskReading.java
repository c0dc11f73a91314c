package org.dandori.internal.names;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;

/** The state of reading one task: where in its scripts the reader is, and what has been found. */
final class TaskReading {
    private static final int MOST_STEPS = 200_000;
    private static final int DEEPEST = 120;
    private static final int LONGEST_PATH = 4096;

    final FolderView view;
    final FollowedScripts scripts;
    final Findings findings = new Findings();
    /** Whether scripts are read with the task's own arguments and variables, which no cache can serve. */
    final boolean exact;

    /** The scripts being read, the innermost last. */
    final List<String> open = new ArrayList<>(0);
    /** What the task has written by now, so that reading it back depends on nothing. */
    private final Set<String> own = new HashSet<>();

    private final List<String> ownInOrder = new ArrayList<>(0);
    private final Set<String> ofChildren = new HashSet<>();
    private int steps;
    private int depth;

    TaskReading(FolderView view, FollowedScripts scripts, boolean exact) {
        this.view = view;
        this.scripts = scripts;
        this.exact = exact;
    }

    /** For findings that are kept for other tasks. */
    TaskReading fresh() {
        TaskReading fresh = new TaskReading(view, scripts, false);
        fresh.open.addAll(open);
        fresh.depth = depth;
        return fresh;
    }

    /** Runs the step unless the task has had its share of the reader's time or stack. */
    void step(Runnable step) {
        if (++steps > MOST_STEPS || depth > DEEPEST) {
            doubt("its scripts are too long to follow");
            return;
        }
        depth++;
        step.run();
        depth--;
    }

    /** What is written in a branch may not have been by its end. */
    void branch(Runnable body) {
        int before = ownInOrder.size();
        body.run();
        while (ownInOrder.size() > before) {
            own.remove(ownInOrder.remove(ownInOrder.size() - 1));
        }
    }

    void doubt(String clause) {
        if (!isInOutsideScript()) {
            findings.doubt(clause);
        }
    }

    /** Such as a login script: what it sets and loads matters, but its other doings are not the task's. */
    private boolean isInOutsideScript() {
        return !open.isEmpty() && open.get(open.size() - 1).startsWith("/");
    }

    /** The normalized path that an expanded word stands for, with a star for each unknown part; empty for none. */
    String pathOf(String word, Scope scope) {
        if (word.isEmpty() || word.length() > LONGEST_PATH || word.indexOf('\0') >= 0 || word.indexOf('\n') >= 0) {
            return "";
        }
        String path = scope.absolute(word).replace(WordMarks.GLOB, "");
        if (WordMarks.isKnown(path)) {
            return view.normalize(path);
        }
        String known = word.replace(WordMarks.UNKNOWN, "");
        boolean telling = !word.startsWith(WordMarks.UNKNOWN + "/")
                && (known.contains(".") || known.contains("/"))
                && known.chars().anyMatch(Character::isLetter);
        return telling ? view.normalize(path.replaceAll("[*\2]*\2[*\2]*", "*")) : "";
    }

    void name(String word, Use use, Scope scope) {
        String path = pathOf(word, scope);
        if (path.isEmpty()) {
            findings.readsUnknownPath |= use.reads() && !WordMarks.isKnown(word);
            return;
        }
        String whole = scope.absolute(word);
        boolean known = WordMarks.isKnown(whole);
        boolean glob = !known || (whole.contains(WordMarks.GLOB) && Globs.isGlob(path));
        if (use != Use.ENTERED && isOwn(path)) {
            // A folder may hold more than the task put there, so it must at least be the real one.
            add(path, view.isFolder(path) && !ofChildren.contains(path) ? Use.WRITTEN : Use.REDIRECTED, glob, whole);
            return;
        }
        if (known || use.reads()) {
            add(path, known ? use : Use.GUESSED, glob, whole);
        }
        if (use == Use.REDIRECTED || (use == Use.WRITTEN && !view.isFolder(path))) {
            made(path);
        }
    }

    /** Whether the word leads to a folder that a program may take its data from, without being told which. */
    boolean isFolderOfData(String word, Scope scope) {
        String path = pathOf(word, scope);
        return !path.isEmpty() && view.isFolder(path) && !view.containsFolder(view.absolute(path)) && isUsersWork(path);
    }

    /** Whether the folder is neither hidden nor an environment, which programs fill for themselves. */
    boolean isUsersWork(String folder) {
        String name = FilePaths.nameOf(folder);
        return !name.startsWith(".") && !name.equals("renv") && !Environments.isRoot(folder, view);
    }

    /** From here on, what lies at the path is the task's own work. */
    void made(String path) {
        if (!path.isEmpty() && own.add(path)) {
            ownInOrder.add(path);
        }
    }

    /** A task that it adds declares the path as an output, which is made afresh and comes home from any node. */
    void madeByChild(String path) {
        ofChildren.add(path);
        made(path);
    }

    boolean isOwn(String path) {
        return own.contains(path);
    }

    /** @param spelling the absolute path by which the task reaches it */
    void add(String path, Use use, boolean glob, String spelling) {
        boolean outsider = isInOutsideScript() && use != Use.ENVIRONMENT && use != Use.INSTALLED;
        if (outsider && use != Use.CODE && !(use.reads() && FilePaths.isInside(path) && view.isFile(path))) {
            return;
        }
        findings.references.add(new Reference(
                path,
                outsider && path.startsWith("/") ? Use.GUESSED : use,
                glob,
                !spelling.startsWith(WordMarks.FOLDER),
                !open.isEmpty()));
    }

    /** Takes over what a script was found to name, less what this task has made for it. */
    void adopt(Findings script) {
        for (Reference reference : script.references) {
            if (!reference.use().reads() || !isOwn(reference.path())) {
                findings.references.add(reference);
            }
        }
        script.programs.forEach(findings::addProgram);
        findings.called.addAll(script.called);
        findings.calledByPath.addAll(script.calledByPath);
        findings.maySpawn |= script.maySpawn;
        findings.readsUnknownPath |= script.readsUnknownPath;
        findings.replacements.addAll(script.replacements);
        findings.scripts.addAll(script.scripts);
        findings.variables.addAll(script.variables);
        findings.doubt(script.doubt);
        findings.unseenPrograms = script.unseenPrograms.isEmpty() ? findings.unseenPrograms : script.unseenPrograms;
    }
}
