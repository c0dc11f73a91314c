package org.dandori.internal.names;

import java.util.List;
import java.util.function.Supplier;
import org.dandori.internal.names.syntax.ValueEdits;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;

/** What the few commands print that scripts build paths with. Of any other it is unknown. */
final class Printed {
    private static final int LONGEST_LIST = 1 << 17;

    private Printed() {}

    /** Input that stands in the text itself, as a here-document does. */
    record Inline(String text) implements Supplier<String> {
        @Override
        public String get() {
            return text;
        }
    }

    static String unknown() {
        return WordMarks.UNKNOWN;
    }

    static String by(List<String> words, Scope scope, TaskReading reading) {
        List<String> operands =
                words.stream().skip(1).filter(word -> !word.startsWith("-")).toList();
        if (words.isEmpty() || operands.isEmpty()) {
            return words.contains("pwd") ? scope.dir : WordMarks.UNKNOWN;
        }
        String first = operands.get(0).replaceAll("(?<=.)/+$", "");
        return switch (FilePaths.nameOf(words.get(0))) {
            case "echo" -> String.join(" ", operands);
            case "printf" ->
                first.matches("%s(\\\\[n0])?")
                        ? String.join("\n", operands.subList(1, operands.size()))
                        : WordMarks.UNKNOWN;
            case "ls" ->
                operands.stream().allMatch(word -> word.contains(WordMarks.GLOB))
                        ? String.join("\n", operands)
                        : WordMarks.UNKNOWN;
            case "cat" -> contents(operands, scope, reading);
            case "dirname" -> parentOf(first);
            case "basename" ->
                operands.size() > 1
                        ? ValueEdits.apply("%" + operands.get(1), FilePaths.nameOf(first))
                        : FilePaths.nameOf(first);
            case "realpath", "readlink" -> scope.absolute(first);
            case "which" -> first;
            case "command" -> words.contains("-v") ? first : WordMarks.UNKNOWN;
            case "mktemp" -> "/dev/null";
            default -> WordMarks.UNKNOWN;
        };
    }

    private static String parentOf(String path) {
        if (path.equals(WordMarks.FOLDER) || path.endsWith("/.") || path.endsWith("/..")) {
            return path + "/..";
        }
        int slash = path.lastIndexOf('/');
        return slash >= 0 ? path.substring(0, Math.max(1, slash)) : WordMarks.isKnown(path) ? "." : WordMarks.UNKNOWN;
    }

    /** Of one small file, such as a list of samples. */
    static String contents(List<String> files, Scope scope, TaskReading reading) {
        String path = files.size() == 1 ? reading.pathOf(files.get(0), scope) : "";
        String text = reading.exact && !reading.isOwn(path) ? reading.view.text(path, LONGEST_LIST) : "";
        return text.isEmpty() || text.length() > LONGEST_LIST / 2 ? WordMarks.UNKNOWN : text;
    }
}
