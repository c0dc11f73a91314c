package org.dandori.internal.format.dagman;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.format.value.Source;
import org.dandori.internal.paths.Globs;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Numbers;
import org.dandori.internal.text.Printable;

/**
 * A submit file's {@code queue} statement: {@code count} processes for each row.
 *
 * @param fromDisk what the rows were looked up in; empty if the statement itself holds them
 */
record SubmitQueue(int count, List<String> variables, List<String> rows, String fromDisk) {
    private static final Pattern KEYWORD =
            Pattern.compile("(?:^|\\s)(in|from|matching)(?=[\\s(\\[]|$)", Pattern.CASE_INSENSITIVE);
    private static final String SEPARATOR = "[\\s,]+";

    /** Reads what follows the word {@code queue}. Where a file or a pattern gives nothing, there are no rows. */
    static SubmitQueue parse(String text, Path folder) {
        Matcher keyword = KEYWORD.matcher(text);
        boolean listed = keyword.find();
        List<String> head = split(listed ? text.substring(0, keyword.start()) : text);
        boolean counted =
                !head.isEmpty() && (!listed || !Character.isLetter(head.get(0).charAt(0)));
        int count = counted ? Numbers.parseWhole(listed ? head.get(0) : text, 0) : 1;
        if (!listed) {
            return new SubmitQueue(count, List.of(), List.of(""), "");
        }
        List<String> named = head.subList(counted ? 1 : 0, head.size());
        List<String> variables = named.isEmpty() ? List.of("item") : named;
        String rest = text.substring(keyword.end()).strip();
        if (rest.matches("(?s)\\[[-\\d]*:.*")) {
            throw new InputException("a slice cannot be honoured");
        }
        if (rest.endsWith("|")) {
            throw new InputException("rows from a command cannot be honoured; save them in a file");
        }
        boolean enclosed = rest.startsWith("(") && rest.endsWith(")");
        String items = enclosed ? rest.substring(1, rest.length() - 1) : rest;
        return switch (keyword.group(1).toLowerCase(Locale.ROOT)) {
            case "in" -> new SubmitQueue(count, variables, split(items), "");
            case "from" ->
                enclosed
                        ? new SubmitQueue(
                                count,
                                variables,
                                items.lines().filter(row -> !row.isBlank()).toList(),
                                "")
                        : new SubmitQueue(count, variables, lines(folder, items), items);
            default -> new SubmitQueue(count, variables, matches(folder, split(items)), items);
        };
    }

    /** The variables' values in one row; the last takes what is left of it. */
    Map<String, String> values(int row) {
        Map<String, String> values = new HashMap<>();
        String[] parts = rows.get(row).strip().split("\\s*+,\\s*+|\\s++", Math.max(1, variables.size()));
        for (int i = 0; i < variables.size(); i++) {
            values.put(variables.get(i).toLowerCase(Locale.ROOT), i < parts.length ? parts[i] : "");
        }
        return values;
    }

    private static List<String> split(String text) {
        return Arrays.stream(text.split(SEPARATOR))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static List<String> lines(Path folder, String file) {
        Path path = folder.resolve(file);
        return Files.exists(path) ? Source.of(path, file).values() : List.of();
    }

    private static List<String> matches(Path folder, List<String> words) {
        String only = words.isEmpty() ? "" : words.get(0).toLowerCase(Locale.ROOT);
        boolean filtered = only.equals("files") || only.equals("dirs");
        List<String> paths = new ArrayList<>();
        for (String pattern : words.subList(filtered ? 1 : 0, words.size())) {
            try {
                paths.addAll(Globs.expand(folder, pattern));
            } catch (IOException e) {
                throw new InputException("cannot list " + Printable.quote(pattern), e);
            }
        }
        return paths.stream()
                .distinct()
                .filter(path -> !filtered || Files.isDirectory(folder.resolve(path)) == only.equals("dirs"))
                .toList();
    }
}
