package org.dandori.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.dandori.cli.Commands;
import org.dandori.cli.Context;
import org.dandori.cli.help.Completion;
import org.dandori.internal.text.Printable;
import org.jline.reader.Candidate;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** What Tab offers: commands, programs, paths, variables, and the domain's jobs, nodes and policies. */
record Completer(ShellState surroundings) implements org.jline.reader.Completer {
    private static final int MOST_FILES = 5000;

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        List<String> words = new ArrayList<>(line.words().subList(0, line.wordIndex()));
        for (int index = words.size() - 1; index >= 0; index--) {
            if (Set.of("&&", "||", "&", "|").contains(words.get(index))
                    || words.get(index).endsWith(";")) {
                words.subList(0, index + 1).clear();
                break;
            }
        }
        if (!words.isEmpty() && words.get(0).equals("dandori")) {
            words.remove(0);
        }
        try {
            offer(words, line.word().substring(0, line.wordCursor())).stream()
                    .filter(word -> word.equals(Printable.line(word)))
                    .distinct()
                    .forEach(word -> candidates.add(
                            new Candidate(word, shown(word), null, null, null, null, !word.endsWith("/"))));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private List<String> offer(List<String> before, String typed) throws InterruptedException {
        Context context = surroundings.context();
        if (before.isEmpty()) {
            return Stream.of(
                            Builtins.NAMES,
                            Commands.firstWords(),
                            typed.isEmpty() || typed.contains("/") ? List.<String>of() : programs(typed),
                            files(typed, false))
                    .flatMap(List::stream)
                    .toList();
        }
        List<String> known = switch (before.get(0)) {
            case "cd" -> files(typed, true);
            case "export", "unset" -> List.copyOf(surroundings.names());
            case "fg", "bg", "kill", "wait" -> {
                String sign = typed.startsWith("%") ? "%" : "";
                yield Completion.candidates(context, List.of("status", typed.substring(sign.length()))).stream()
                        .map(job -> sign + job)
                        .toList();
            }
            default -> {
                List<String> found = new ArrayList<>(Completion.candidates(
                        context,
                        Stream.concat(before.stream(), Stream.of(typed)).toList()));
                if (before.equals(List.of("policy"))) {
                    found.addAll(Completion.candidates(context, List.of("run", "--policy", typed)));
                }
                yield found;
            }
        };
        return known.isEmpty() && !before.get(0).equals("cd") ? files(typed, false) : known;
    }

    private List<String> programs(String typed) {
        return surroundings.searchPath().stream()
                .flatMap(folder -> list(folder, typed).stream())
                .filter(Files::isExecutable)
                .map(file -> file.getFileName().toString())
                .toList();
    }

    private List<String> files(String typed, boolean foldersOnly) {
        String folder = typed.substring(0, typed.lastIndexOf('/') + 1);
        String start = typed.substring(folder.length());
        Path place = surroundings
                .context()
                .resolve(folder.startsWith("~/") ? surroundings.get("HOME") + folder.substring(1) : folder);
        return list(place, start).stream()
                .filter(file -> (!foldersOnly || Files.isDirectory(file))
                        && (start.startsWith(".")
                                || !file.getFileName().toString().startsWith(".")))
                .map(file -> folder + file.getFileName() + (Files.isDirectory(file) ? "/" : ""))
                .toList();
    }

    private static List<Path> list(Path folder, String start) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.getFileName().toString().startsWith(start))
                    .limit(MOST_FILES)
                    .toList();
        } catch (IOException unreadable) {
            return List.of();
        }
    }

    private static String shown(String word) {
        return word.substring(word.lastIndexOf('/', word.length() - 2) + 1);
    }
}
