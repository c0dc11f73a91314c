package org.dandori.internal.names;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.dandori.internal.names.syntax.SourceText;

/** All that reading a task or a script turned up, before anyone asks which of the paths exist. */
public final class Findings {
    final Set<Reference> references = new LinkedHashSet<>();
    /** Those outside the job's folder, by the word that names them. */
    final Map<String, String> programs = new LinkedHashMap<>();
    /** The words of the task's own text that it runs, with the paths of the programs that they start. */
    final Map<String, String> started = new LinkedHashMap<>();

    final Set<String> chosenPrograms = new LinkedHashSet<>();
    final Set<String> called = new LinkedHashSet<>();
    final Set<String> calledByPath = new LinkedHashSet<>();
    final Set<String> scripts = new LinkedHashSet<>();
    /** Those of exported functions; the others are read off the texts when they are wanted. */
    final Set<String> variables = new LinkedHashSet<>();

    final Set<SourceText.Replacement> replacements = new LinkedHashSet<>();

    /** Whether it opens a path of which nothing is known, such as what another command has printed. */
    boolean readsUnknownPath;

    String doubt = "";
    /** A clause about programs that it takes from somewhere that cannot be looked at; empty if there are none. */
    String unseenPrograms = "";

    boolean maySpawn;

    /** In the order of the text. */
    public Collection<Reference> references() {
        return references;
    }

    /**
     * The words that the task's own text runs, each with the program outside the folder that it starts: for a script
     * in the folder its interpreter. The path is empty if there is none.
     */
    public Map<String, String> started() {
        return started;
    }

    /** The paths of the programs outside the folder that only the task's own {@code PATH} leads to. */
    public Set<String> chosenPrograms() {
        return chosenPrograms;
    }

    /** The names of the programs that the task or its scripts call, whether or not they were found. */
    public Set<String> called() {
        return called;
    }

    /** Those of {@link #called} that are not looked for on the {@code PATH}. */
    public Set<String> calledByPath() {
        return calledByPath;
    }

    /** Whether it calls {@code dandori}, or gives any program the word {@code spawn}, and so may add tasks. */
    public boolean maySpawn() {
        return maySpawn;
    }

    /** Whether two tasks without files need the same, provided that nothing lies at these arguments of theirs. */
    public boolean differOnlyInArguments(Findings other, Collection<String> arguments) {
        // An exported function is read with its arguments, and so may do more with some than with others.
        return variables.isEmpty()
                && apartFrom(arguments).equals(other.apartFrom(arguments))
                && started.equals(other.started)
                && chosenPrograms.equals(other.chosenPrograms)
                && maySpawn == other.maySpawn;
    }

    private List<Reference> apartFrom(Collection<String> arguments) {
        return references.stream()
                .filter(each -> each.inScript()
                        || !arguments.contains(each.path())
                        || (each.use() != Reference.Use.READ && each.use() != Reference.Use.WRITTEN))
                .toList();
    }

    void addProgram(String word, String path) {
        if (!path.equals(programs.getOrDefault(word, path))) {
            programs.put(path, path);
        }
        programs.putIfAbsent(word, path);
    }

    void doubt(String clause) {
        doubt = doubt.isEmpty() ? clause : doubt;
    }
}
