package org.dandori.internal.names;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.internal.names.Reference.Use;
import org.dandori.internal.names.syntax.IncludeLines;
import org.dandori.internal.names.syntax.Language;
import org.dandori.internal.names.syntax.ListText;
import org.dandori.internal.names.syntax.SettingsText;
import org.dandori.internal.names.syntax.WordMarks;
import org.dandori.internal.paths.FilePaths;
import org.dandori.internal.paths.PathSet;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Vocabulary;
import org.dandori.table.Task;

/** Follows the files that are no scripts, and yet name others: settings, lists and the sources of compilers. */
final class NamingFiles {
    /** Each task of a sweep may read the same list, so a longer one would cost its square. */
    private static final int MOST_LISTED = 200;

    private static final int LONGEST_SOURCE = 1 << 20;

    /** They open what they are given, whatever it says. */
    private static final Set<String> OPENING_ONLY_ARGUMENTS = Vocabulary.of("""
            cat cp mv ln rm mkdir touch tee wc grep egrep fgrep sed head tail sort uniq cut tr paste join comm diff cmp
            gzip gunzip zcat pigz bzip2 xz zstd sleep seq""");

    private final FolderView view;
    private final Map<String, List<String>> settings = new HashMap<>();
    private final Map<String, List<String>> includes = new HashMap<>();
    private final Map<List<Object>, Listed> lists = new HashMap<>();

    /** @param files the absolute spellings of those that exist */
    private record Listed(List<String> files, boolean whole) {}

    NamingFiles(FolderView view) {
        this.view = view;
    }

    void follow(Task task, TaskReading reading, Scope scope) {
        PathSet outputs = new PathSet(task.outputs());
        // An earlier result is set aside before the start, and a script has been read by better rules.
        Predicate<String> given = path -> !outputs.covers(path) && !reading.findings.scripts.contains(path);
        if (!declaresData(task, reading, scope)) {
            for (String path : read(reading, given.and(SettingsText::isNameOfOne))) {
                nameFrom(path, settings.computeIfAbsent(path, this::namesInSettings), reading, scope);
            }
            for (String path : opensMore(reading) ? read(reading, given.and(ListText::mayBeOne)) : List.<String>of()) {
                followList(path, reading, scope);
            }
        }
        if (opensMore(reading)) {
            followIncludes(given, reading, scope);
        }
    }

    private static boolean opensMore(TaskReading reading) {
        return reading.findings.readsUnknownPath || !OPENING_ONLY_ARGUMENTS.containsAll(reading.findings.called);
    }

    /** A task that has said which data it reads is believed: its settings may well list every other task's too. */
    private boolean declaresData(Task task, TaskReading reading, Scope scope) {
        return task.inputs().stream()
                .anyMatch(input -> !SettingsText.isNameOfOne(input)
                        && Language.ofFile(input) == null
                        && !task.found().contains(input)
                        && !(opensMore(reading)
                                && ListText.mayBeOne(input)
                                && !listedIn(input, reading, scope).files().isEmpty()));
    }

    /** The files of a kind that the task is known to read by now. */
    private List<String> read(TaskReading reading, Predicate<String> kind) {
        return reading.findings.references.stream()
                .filter(each ->
                        each.use().reads() && each.use() != Use.INSTALLED && each.use() != Use.CODE && !each.glob())
                .map(Reference::path)
                .filter(path -> FilePaths.isInside(path) && kind.test(path))
                .distinct()
                .toList();
    }

    /** None for a long file, which is data rather than settings. */
    private List<String> namesInSettings(String path) {
        String text = view.text(path, SettingsText.LONGEST);
        List<String> names = new ArrayList<>();
        if (text.length() < SettingsText.LONGEST) {
            names.addAll(SettingsText.fileNames(text));
            SettingsText.possibleFolders(text).forEach(folder -> names.add(folder + "/" + WordMarks.UNKNOWN));
        }
        return names;
    }

    private static void nameFrom(String path, List<String> names, TaskReading reading, Scope scope) {
        // What is found there counts as a script's own strings do.
        reading.open.add(path);
        for (String name : names) {
            for (String spelling : spellings(name, path, scope)) {
                boolean inFolder = spelling.endsWith("/" + WordMarks.UNKNOWN);
                if (!inFolder || reading.isFolderOfData(FilePaths.parent(spelling), scope)) {
                    reading.name(spelling, Use.GUESSED, scope);
                }
            }
        }
        reading.open.remove(reading.open.size() - 1);
    }

    /** A program may look from its working folder, or from beside the file that gives the name. */
    private static List<String> spellings(String name, String namer, Scope scope) {
        if (name.startsWith("/") || name.startsWith(WordMarks.FOLDER)) {
            return List.of(name);
        }
        return List.of(scope.absolute(name), WordMarks.FOLDER + "/" + FilePaths.parent(namer) + "/" + name);
    }

    private void followList(String path, TaskReading reading, Scope scope) {
        Listed listed = listedIn(path, reading, scope);
        if (listed.whole()) {
            nameFrom(path, listed.files(), reading, scope);
        } else {
            reading.doubt("it reads the long list of files " + Printable.quote(path) + ", and declares none of them");
        }
    }

    private Listed listedIn(String path, TaskReading reading, Scope scope) {
        // Names after counts are mostly a report, unless the shell is seen to pick paths out of something.
        boolean counted = reading.findings.readsUnknownPath;
        return lists.computeIfAbsent(List.of(path, scope.dir, counted), unused -> {
            Function<String, Stream<String>> existing =
                    text -> ListText.possibleFiles(counted ? text : ListText.withoutCounts(text))
                            .flatMap(name -> spellings(name, path, scope).stream()
                                    .filter(spelling -> view.isFile(view.normalize(spelling)))
                                    .limit(1));
            // Most such files are data, which their start shows.
            if (existing.apply(view.text(path, ListText.TELLING_START))
                    .findAny()
                    .isEmpty()) {
                return new Listed(List.of(), true);
            }
            String text = view.text(path, ListText.LONGEST);
            List<String> files = existing.apply(text).limit(MOST_LISTED + 1).toList();
            return new Listed(files, files.size() <= MOST_LISTED && ListText.isWhole(text));
        });
    }

    private void followIncludes(Predicate<String> given, TaskReading reading, Scope scope) {
        Deque<String> waiting = new ArrayDeque<>();
        for (Reference reference : reading.findings.references) {
            if (reference.use().reads() && IncludeLines.mayBeIn(reference.path())) {
                view.matches(reference).stream()
                        .filter(given.and(FilePaths::isInside))
                        .forEach(waiting::add);
            }
        }
        Set<String> seen = new HashSet<>(waiting);
        while (!waiting.isEmpty()) {
            String source = waiting.remove();
            List<String> names =
                    includes.computeIfAbsent(source, unused -> IncludeLines.in(view.text(source, LONGEST_SOURCE)));
            nameFrom(source, names, reading, scope);
            names.stream()
                    .flatMap(name -> spellings(name, source, scope).stream())
                    .map(view::normalize)
                    .filter(path -> FilePaths.isInside(path) && view.isFile(path) && seen.add(path))
                    .forEach(waiting::add);
        }
    }
}
