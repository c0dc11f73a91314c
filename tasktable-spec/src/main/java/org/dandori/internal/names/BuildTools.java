package org.dandori.internal.names;

import java.util.Set;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.text.Vocabulary;

/** Programs that find their inputs by rules of their own, and so may read anything in the job's folder. */
final class BuildTools {
    private static final Set<String> NAMES = Vocabulary.of("""
            make gmake ninja cmake meson scons just rake snakemake nextflow cargo go mvn gradle ant bazel npm yarn
            latex pdflatex xelatex lualatex latexmk tectonic typst quarto""");

    private BuildTools() {}

    static void note(String program, TaskReading reading, Scope scope) {
        if (NAMES.contains(program)) {
            reading.name(WordMarks.FOLDER, Use.SEARCHED, scope);
            // These count even if the task declares its inputs.
            rulesOf(program).forEach(file -> reading.name(file, Use.GUESSED, scope));
        }
    }

    private static Set<String> rulesOf(String program) {
        return switch (program) {
            case "make", "gmake" -> Vocabulary.of("Makefile makefile GNUmakefile");
            case "ninja" -> Set.of("build.ninja");
            case "cmake" -> Set.of("CMakeLists.txt");
            case "snakemake" -> Vocabulary.of("Snakefile workflow/Snakefile");
            default -> Set.of();
        };
    }
}
