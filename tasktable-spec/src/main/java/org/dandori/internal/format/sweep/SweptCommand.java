package org.dandori.internal.format.sweep;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.dandori.internal.format.template.ShellTemplate;
import org.dandori.internal.format.template.Template;
import org.dandori.internal.format.value.Value;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;

/** Makes a task's {@code run} of the words that were typed: text for a shell, or exact arguments. */
final class SweptCommand {
    private static final Set<String> OPERATORS = Set.of("|", "||", "&&", ";", "<", ">", ">>", "2>", "2>>", "2>&1");
    private static final Pattern PERL = Pattern.compile("(?<!\\$)\\{\\d*=(?=\\s|$|.*=})");
    private static final Pattern ASSIGNMENT = Pattern.compile("[A-Za-z_]\\w*=");
    static final String SLOT = "{" + ShellTemplate.SLOT + "}";

    private SweptCommand() {}

    /**
     * @param names the placeholders that have values
     * @param firstAdded the first argument to put at the end of a command that has no placeholder
     */
    static Value of(List<String> typed, Placeholders placeholders, Set<String> names, int firstAdded) {
        boolean sweeps = placeholders.width() > 0;
        boolean isText = typed.size() == 1 && !ShellWords.isPlain(typed.get(0));
        List<String> words = new ArrayList<>();
        for (String word : typed) {
            Matcher perl = PERL.matcher(word);
            if (sweeps && perl.find()) {
                throw new InputException(
                        Location.COMMAND_LINE,
                        "GNU parallel's " + Printable.quote(perl.group())
                                + " is not supported; the shell can change a value");
            }
            String numbered = placeholders.numbered(word);
            if (isText || !placeholders.standsAlone(word)) {
                words.add(numbered);
            } else if (!numbered.isEmpty()) {
                words.addAll(List.of(numbered.split(" ")));
            }
        }
        if (typed.stream().noneMatch(placeholders::lacksColumnOf)
                && words.stream()
                        .allMatch(word -> Template.of(word, names, UnaryOperator.identity())
                                .holes()
                                .isEmpty())) {
            IntStream.rangeClosed(firstAdded, placeholders.width()).forEach(number -> words.add("{" + number + "}"));
        }
        if (isText) {
            return Sweep.text("command", String.join(" ", words));
        }
        if (sweeps
                && !words.isEmpty()
                && (ASSIGNMENT.matcher(words.get(0)).lookingAt()
                        || words.stream().anyMatch(word -> OPERATORS.contains(word) || word.contains(SLOT)))) {
            return Sweep.text("command", asText(words));
        }
        return Value.list(
                Location.COMMAND_LINE,
                "command",
                words.stream().map(word -> Sweep.text("command", word)).toList());
    }

    /** Operators, and the names of the variables that are set before the program, keep their meaning. */
    private static String asText(List<String> words) {
        StringJoiner text = new StringJoiner(" ");
        boolean leading = true;
        for (String word : words) {
            Matcher assignment = ASSIGNMENT.matcher(word);
            leading = leading && assignment.lookingAt();
            text.add(
                    OPERATORS.contains(word)
                            ? word
                            : leading
                                    ? assignment.group() + ShellWords.quote(word.substring(assignment.end()))
                                    : ShellWords.quote(word));
        }
        return text.toString();
    }
}
