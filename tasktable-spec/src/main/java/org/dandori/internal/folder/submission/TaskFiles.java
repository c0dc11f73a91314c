package org.dandori.internal.folder.submission;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.internal.folder.FolderChoice;
import org.dandori.internal.folder.Writers;
import org.dandori.internal.names.Findings;
import org.dandori.internal.names.FolderView;
import org.dandori.internal.names.IndexSets;
import org.dandori.internal.names.NameReader;
import org.dandori.internal.names.Reference;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.Relevance;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.paths.PathSet;
import org.dandori.internal.protocol.files.ProjectBounds;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.table.FolderUse;
import org.dandori.table.Task;
import org.jspecify.annotations.Nullable;

/** What follows, for one task, from the paths that it names: what it is given, what it waits for, and where it can run. */
final class TaskFiles {
    /** The inputs that the table does not declare. */
    final Set<String> found = new LinkedHashSet<>();
    /** The ids of the tasks whose outputs it names. */
    final Set<String> makers = new LinkedHashSet<>();
    /** Paths outside the folder that its node must have. */
    final Set<String> required = new LinkedHashSet<>();
    /** What it takes from tasks that write it in the folder, where they must therefore run. */
    final List<List<EarlierTasks.Undeclared>> passedOn = new ArrayList<>(0);

    /** Why it stays where the folder is shared; empty if it need not. */
    String cause = "";
    /** A folder that it names, and of which only its declared inputs count; empty if there is none. */
    String partlyRead = "";

    /** Whether that holds even if the task says that any folder will do. */
    boolean usesEnvironment;

    private final Task task;
    private final NameReader reader;
    private final FolderView view;
    private final EarlierTasks earlier;
    private final Writers everyone;
    private final Relevance relevance;
    private final PathSet declared;
    private final PathSet given;
    private final @Nullable Project project;

    /**
     * @param everyone the writers of the whole table
     * @param project null unless the task has the input {@code .}
     */
    TaskFiles(
            Task task,
            Findings findings,
            NameReader reader,
            EarlierTasks earlier,
            Writers everyone,
            @Nullable Project project) {
        this.project = project;
        this.task = task;
        this.reader = reader;
        this.earlier = earlier;
        this.everyone = everyone;
        view = reader.view();
        relevance = new Relevance(task, findings);
        if (task.inputs().isEmpty()) {
            task.after().forEach(id -> found.addAll(earlier.outputsOf(id)));
        }
        if (project != null) {
            project.madeBefore(task).stream()
                    .filter(output -> !task.inputs().contains(output) && !relevance.isOutput(output))
                    .forEach(found::add);
        }
        List<String> inputs =
                Stream.concat(task.inputs().stream(), found.stream()).toList();
        declared = new PathSet(inputs.stream()
                .filter(input -> !input.equals(ProjectBounds.NAME))
                .toList());
        given = new PathSet(inputs);
        task.outputs().forEach(given::add);
        stay(reachOutside());
        Collection<Reference> references = findings.references();
        references.forEach(reference -> consider(reference, references));
        references.forEach(this::considerSurroundings);
        if (!task.outputs().isEmpty()) {
            required.addAll(findings.chosenPrograms());
        }
    }

    static String undeclared(String path) {
        return "names " + Printable.quote(path) + " without declaring it";
    }

    private boolean isDeclared(String path) {
        return declared.covers(path) || (project != null && project.hasFile(path));
    }

    private void stay(String why) {
        cause = cause.isEmpty() ? why : cause;
    }

    /** A private folder has no surroundings. An absolute input is taken to be on every node that has its path. */
    private String reachOutside() {
        if (!FilePaths.isInside(task.dir())
                && !(task.dir().startsWith("/") && found.isEmpty() && FolderChoice.hasNoFiles(task))) {
            return "runs outside it, in " + Printable.quote(task.dir());
        }
        if (found.isEmpty() && FolderChoice.hasNoFiles(task)) {
            return "";
        }
        Stream<String> inputs = Stream.concat(task.inputs().stream(), found.stream());
        return Stream.concat(inputs.filter(path -> !path.startsWith("/")), task.outputs().stream())
                .filter(path -> !FilePaths.isInside(path)
                        || (path.equals(".") && task.outputs().contains(path)))
                .findFirst()
                .map(path -> "declares " + Printable.quote(path) + ", which does not lie inside it")
                .orElse("");
    }

    private void consider(Reference reference, Collection<Reference> all) {
        String path = reference.path();
        Use use = reference.use();
        if (use == Use.ENVIRONMENT) {
            environment(reference, all);
            return;
        }
        if (use == Use.REPOSITORY) {
            repository(reference);
            return;
        }
        boolean certain = use.writes() || (!reference.inScript() && use != Use.GUESSED);
        if (reference.absolute() && !path.startsWith("/") && use != Use.INSTALLED && (certain || exists(reference))) {
            stay("names " + Printable.quote(path) + " by its absolute path");
        }
        if (use == Use.APPENDED
                && !isDeclared(path)
                && everyone.declaring(path).stream()
                                .filter(writer -> !earlier.reads(writer, path))
                                .limit(2)
                                .count()
                        > 1) {
            stay("appends to " + Printable.quote(path) + ", which other tasks write too");
        }
        if (use == Use.INSTALLED || use == Use.ENTERED || relevance.isOutput(path)) {
            return;
        }
        if (use.reads()) {
            read(reference);
        } else if (use != Use.REDIRECTED && !path.startsWith("/")) {
            change(reference);
        }
    }

    private void read(Reference reference) {
        String path = reference.path();
        boolean guessed = reference.use() == Use.GUESSED;
        if (!relevance.counts(reference)) {
            boolean whole =
                    path.equals("..") || (path.equals(".") && task.inputs().isEmpty());
            if (whole && (reference.use() == Use.SEARCHED || (!reference.inScript() && !guessed))) {
                stay(undeclared(path));
            } else if (!task.outputs().isEmpty() && project == null && relevance.isPartlyRead(reference)) {
                partlyRead = path;
            }
            return;
        }
        if (isDeclared(path)) {
            return;
        }
        Collection<Integer> writers = guessed && reference.glob() ? List.of() : earlier.makersOf(path);
        writers.forEach(writer -> makers.add(earlier.idOf(writer)));
        if (path.startsWith("/")) {
            if (!task.outputs().isEmpty()
                    && !guessed
                    && everyone.of(path).isEmpty()
                    && reader.isThere(reference, relevance)) {
                required.add(reference.glob() ? FilePaths.parent(Globs.literalPrefix(path)) + "/" : path);
            }
            return;
        }
        takeUndeclared(reference);
        boolean awaited = writers.stream()
                .anyMatch(writer ->
                        !earlier.outputsOf(earlier.idOf(writer)).stream().allMatch(this::isDeclared));
        if (!awaited && !lacks(reference)) {
            return;
        }
        // Without outputs nothing comes back, so such a task has to work on the real data, unless it says otherwise.
        boolean copied = !task.outputs().isEmpty()
                || task.folder() == FolderUse.PRIVATE
                || task.folder() == FolderUse.ANY
                || project != null
                || reference.use() == Use.CODE
                || (guessed && !reference.glob());
        if (copied && isCopyable(reference)) {
            found.add(path);
            given.add(path);
            if (!guessed
                    && writers.isEmpty()
                    && !reference.glob()
                    && !everyone.of(path).isEmpty()) {
                stay("names " + Printable.quote(path) + ", which a later task writes");
            } else if (!FilePaths.isInside(task.dir())) {
                stay(undeclared(path));
            }
        } else if (!guessed || (reference.glob() && task.inputs().isEmpty())) {
            if (awaited && isCopyable(reference)) {
                // It may be temporary, and is then kept or made again only for those who are known to read it.
                found.add(path);
            }
            stay(undeclared(path));
        }
    }

    private boolean isCopyable(Reference reference) {
        boolean special = view.exists(reference.path()) && !reader.isThere(reference, relevance);
        return FilePaths.isInside(reference.path()) && !special && reader.isWithinReach(reference);
    }

    /** Whether some of what it stands for exists, and would not be in a private folder. */
    private boolean lacks(Reference reference) {
        List<String> matches = view.matches(reference);
        return matches.isEmpty()
                ? reference.glob() && !reader.isWithinReach(reference)
                : matches.stream().anyMatch(match -> !isDeclared(match) && !relevance.isOutput(match));
    }

    private boolean exists(Reference reference) {
        return !view.matches(reference).isEmpty();
    }

    private void takeUndeclared(Reference reference) {
        if (task.after().isEmpty() || (reference.use() == Use.GUESSED && reference.glob())) {
            return;
        }
        for (List<EarlierTasks.Undeclared> writers : earlier.undeclaredAt(reference.path())) {
            String path = writers.get(0).path();
            if (!isDeclared(path) && !relevance.isOutput(path)) {
                passedOn.add(writers);
                stay(undeclared(reference.path()));
            }
        }
    }

    /** What is done to a copy would be lost. */
    private void change(Reference reference) {
        String path = reference.path();
        Use use = reference.use();
        // Under the input ".", a folder or a new file is the task's to write as much as a file that is there.
        boolean declares = isDeclared(path) || (project != null && FilePaths.isInside(path));
        boolean meant = declares && (use == Use.CONSUMED || use == Use.WRITTEN || task.repeatable());
        if (meant || (use == Use.WRITTEN && reference.inScript()) || (given.leadsTo(path) && !declares)) {
            return;
        }
        if (path.equals(".")) {
            stay(task.inputs().isEmpty() ? undeclared(path) : "");
            return;
        }
        Collection<Integer> writers = use == Use.CHANGED || use == Use.CONSUMED ? earlier.makersOf(path) : List.of();
        writers.forEach(writer -> makers.add(earlier.idOf(writer)));
        if (use == Use.CHANGED) {
            takeUndeclared(reference);
        }
        if (!writers.isEmpty() || view.matches(reference).stream().anyMatch(match -> !relevance.isOutput(match))) {
            stay(
                    use == Use.WRITTEN
                            ? undeclared(path)
                            : "changes " + Printable.quote(path) + ", which is not among its outputs");
        }
    }

    /** What a private folder would lack although no word asks for it as a file. */
    private void considerSurroundings(Reference reference) {
        String path = reference.path();
        if (reference.use() == Use.ENTERED) {
            boolean there = path.startsWith("/") || path.equals(".") || given.covers(path) || given.leadsTo(path);
            stay(there || !exists(reference) ? "" : undeclared(path));
        } else if (reference.use() == Use.READ && found.contains(path) && !isDeclared(path)) {
            // Programs make these as they see fit, so as inputs they would look like changes.
            IndexSets.beside(path).stream()
                    .filter(index -> !given.covers(index)
                            && (view.exists(index) || !earlier.makersOf(index).isEmpty()))
                    .findFirst()
                    .ifPresent(index -> stay("may need " + Printable.quote(index) + " and does not declare it"));
        }
    }

    /** Without it, the program complains and prints nothing, which a command seldom checks for. */
    private void repository(Reference reference) {
        if (!relevance.isUndeclaredRepository(reference) || reference.path().startsWith("/")) {
            return;
        }
        String why = "reads the repository " + Printable.quote(reference.path());
        // Of a script it is only a guess, and one that is written for a private folder may well do without.
        if (task.folder() == FolderUse.PRIVATE && !reference.inScript()) {
            throw new InputException("task " + Printable.quote(task.id()) + " has folder: private, but " + why
                    + ", which a private folder lacks");
        }
        stay(why);
    }

    private void environment(Reference root, Collection<Reference> all) {
        String path = root.path();
        if (path.startsWith("/")) {
            required.add(path);
            return;
        }
        if (!root.absolute()
                && task.inputs().contains(path)
                && everyone.of(path).isEmpty()) {
            return;
        }
        String why = "uses the environment " + Printable.quote(path);
        if (task.folder() == FolderUse.PRIVATE
                && all.stream().anyMatch(each -> !each.absolute() && FilePaths.isUnder(path + "/bin", each.path()))) {
            throw new InputException("task " + Printable.quote(task.id()) + " has folder: private, but " + why
                    + ", which works only where it lies; give its absolute path");
        }
        usesEnvironment = true;
        cause = why;
        passedOn.addAll(earlier.undeclaredAt(path));
        for (int maker : earlier.makersOf(path)) {
            makers.add(earlier.idOf(maker));
            passedOn.add(List.of(new EarlierTasks.Undeclared(maker, path)));
        }
    }
}
