package org.dandori.internal.format.sweep;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dandori.internal.format.table.Variants;
import org.dandori.internal.format.template.PathForm;
import org.dandori.internal.format.template.ShellTemplate;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Location;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;

/**
 * The placeholders of those tasks of a sweep that have the same number of arguments. Whatever way one is typed, it is
 * first spelt by its argument's number.
 *
 * @param width how many arguments these tasks have
 * @param widest the most that any task of the sweep has
 */
record Placeholders(ValueLists lists, int width, int widest) {
    private static final Pattern ANY = Pattern.compile("(?<!\\$)\\{([^{}]*?)(" + PathForm.PATTERN + ")}");
    private static final Pattern NUMBER = Pattern.compile("-?[1-9]\\d{0,5}");
    private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\d_-]*");

    /** {@code {}} and its kin become {@code {1} {2}}. One for a column that these tasks lack becomes nothing. */
    String numbered(String text) {
        return width == 0 ? text : ANY.matcher(text).replaceAll(match -> Matcher.quoteReplacement(numbered(match)));
    }

    private String numbered(MatchResult match) {
        IntStream numbers = IntStream.rangeClosed(1, width);
        if (!match.group(1).isEmpty()) {
            int number = numberOf(match);
            if (number == 0) {
                return match.group();
            }
            numbers = numbers.filter(each -> each == number);
        }
        String suffix = lists.names().contains(match.group(1) + match.group(2))
                        && !match.group(1).isEmpty()
                ? ""
                : match.group(2);
        return numbers.mapToObj(number -> "{" + number + suffix + "}").collect(Collectors.joining(" "));
    }

    /** From 1; 0 where the braces stand for no argument. */
    private int numberOf(MatchResult match) {
        String name = match.group(1);
        for (String typed : List.of(name + match.group(2), name)) {
            int place = lists.names().indexOf(typed);
            if (place != lists.names().lastIndexOf(typed)) {
                throw new InputException(
                        Location.COMMAND_LINE, "--header finds two columns named " + Printable.quote(typed));
            }
            if (place >= 0) {
                return place + 1;
            }
        }
        if (!lists.splits() || !NUMBER.matcher(name).matches()) {
            return 0;
        }
        int number = Integer.parseInt(name);
        if (number > widest && widest == lists.lists()) {
            throw new InputException(
                    Location.COMMAND_LINE,
                    "there is no column for " + match.group()
                            + ", since no value has the separator in it; see --colsep");
        }
        return number < 0 ? Math.max(0, width + 1 + number) : number <= widest ? number : 0;
    }

    /** A header with the wrong separator names one column, and the command would get the braces as they are. */
    void requireNamed(List<String> words, Set<String> otherNames) {
        List<MatchResult> matches =
                words.stream().flatMap(word -> ANY.matcher(word).results()).toList();
        if (lists.names().isEmpty()
                || matches.stream().anyMatch(match -> match.group(1).isEmpty() || numberOf(match) > 0)) {
            return;
        }
        for (MatchResult match : matches) {
            if (WORD.matcher(match.group(1)).matches() && !otherNames.contains(match.group(1))) {
                String near = Nearest.hint(match.group(1), lists.names());
                throw new InputException(
                        Location.COMMAND_LINE,
                        "--header finds no column for " + match.group() + ", only "
                                + Printable.shorten(
                                        lists.names().stream()
                                                .filter(name -> !name.isEmpty())
                                                .map(Printable::quote)
                                                .collect(Collectors.joining(", ")),
                                        200)
                                + (widest == lists.lists() ? "; --colsep gives the separator" : near));
            }
        }
    }

    /** Whether the word is one placeholder for arguments, so that each of them is to be a word of its own. */
    boolean standsAlone(String word) {
        Matcher match = ANY.matcher(word);
        return width > 0 && match.matches() && (match.group(1).isEmpty() || numberOf(match) > 0);
    }

    /** Whether the text asks for a column that other tasks have and these lack. */
    boolean lacksColumnOf(String text) {
        return lists.splits()
                && ANY.matcher(text).results().anyMatch(match -> !match.group(1).isEmpty() && numberOf(match) > width);
    }

    /** @param first the first of the tasks, among all of the sweep's */
    Variants variants(int first, int count, Map<String, IntFunction<String>> more) {
        if (width == 0) {
            return Variants.ONE;
        }
        Map<String, IntFunction<String>> values = new HashMap<>();
        more.forEach((name, value) -> values.put(name, index -> value.apply(first + index)));
        values.put("#", index -> Integer.toString(first + index + 1));
        values.put(ShellTemplate.SLOT, index -> ShellTemplate.SLOT_VARIABLE);
        List<IntFunction<String>> arguments = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            int place = i;
            IntFunction<String> argument =
                    index -> lists.arguments(first + index).get(place);
            arguments.add(argument);
            Stream.of(PathForm.values()).forEach(form -> values.put((place + 1) + form.suffix(), form.of(argument)));
        }
        List<String> swept = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            String name = i < lists.names().size() ? lists.names().get(i) : "";
            boolean usable = !name.isEmpty() && values.putIfAbsent(name, arguments.get(i)) == null;
            swept.add(usable ? name : Integer.toString(i + 1));
        }
        return new Variants(count, values, swept);
    }
}
