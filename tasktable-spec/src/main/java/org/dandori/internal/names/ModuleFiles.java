package org.dandori.internal.names;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dandori.internal.names.syntax.SourceText;

/** The files that a program in Perl, Ruby or JavaScript may mean by the modules that it loads. */
final class ModuleFiles {
    private static final Pattern PERL_MODULE = Pattern.compile("\\b(?:use|require) +([A-Za-z]\\w*(?:::\\w+)*)");
    private static final Pattern PERL_PARENTS = Pattern.compile("\\buse +(?:parent|base)\\b");
    private static final Pattern QUOTED_WORDS =
            Pattern.compile("\\buse +(parent|base|lib) +qw\\W([^)/\\]}]*(?:/\\w[^)/\\]}]*)*)");
    private static final Pattern LOADS = Pattern.compile("\\b(?:require(?:_relative)?|from|import|load)[ (]*$");
    private static final List<String> ENDINGS = List.of(".rb", ".js", ".mjs", ".cjs", "/index.js");

    private ModuleFiles() {}

    /**
     * Absolute spellings, most of which do not exist.
     *
     * @param homes the folders of the text itself and of the script that was started
     */
    static List<String> candidates(SourceText source, List<String> homes, Scope scope) {
        Set<String> names = new LinkedHashSet<>();
        PERL_MODULE.matcher(source.code()).results().forEach(module -> names.add(perlFile(module.group(1))));
        Set<String> roots = new LinkedHashSet<>();
        Stream.concat(homes.stream(), Stream.of(scope.dir))
                .forEach(folder -> roots.addAll(List.of(folder, folder + "/lib", folder + "/../lib")));
        Stream.of("PERL5LIB", "RUBYLIB", "NODE_PATH")
                .flatMap(variable -> Stream.of(scope.value(variable).split(":", -1)))
                .filter(folder -> !folder.isEmpty())
                .forEach(folder -> roots.add(scope.absolute(folder)));
        QUOTED_WORDS.matcher(source.code()).results().forEach(list -> {
            for (String word : list.group(2).strip().split("\\s+", -1)) {
                if (list.group(1).equals("lib")) {
                    roots.add(scope.absolute(word));
                } else {
                    names.add(perlFile(word));
                }
            }
        });
        for (SourceText.Literal literal : source.literals()) {
            if (PERL_PARENTS.matcher(literal.before()).find()) {
                names.add(perlFile(literal.text()));
            } else if (LOADS.matcher(literal.before()).find()) {
                ENDINGS.forEach(ending -> names.add(literal.text() + ending));
            } else if (literal.before().contains("use lib")) {
                // Such as "$FindBin::Bin/modules", where the variable stands for the script's folder.
                String folder = literal.text().replaceFirst("^\\$[\\w:{}]+/", "");
                roots.add(scope.absolute(folder));
                homes.forEach(home -> roots.add(home + "/" + folder));
            }
        }
        return roots.stream()
                .flatMap(root -> names.stream().map(name -> root + "/" + name))
                .toList();
    }

    private static String perlFile(String module) {
        return module.replace("::", "/") + ".pm";
    }
}
