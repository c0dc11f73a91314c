package org.dandori.manager.server.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.folder.Disk;

/** A folder of scheduled backups. A file's name tells its domain and its time, and no other file is ever touched. */
public record BackupFolder(Path path) {
    private static final int NEWEST_KEPT = 5;
    private static final int DAYS_KEPT = 7;
    private static final int WEEKS_KEPT = 4;
    private static final String DRAFT = ".part";
    private static final Pattern NAME = Pattern.compile("dandori-(\\w{8})-(\\d{8}T\\d{6}\\.\\d{3}Z)\\.zip");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSSX").withZone(ZoneOffset.UTC);

    /** @param domain the start of its id */
    public record Entry(Path file, String domain, Instant time) {}

    Path fileFor(String domain, Instant time) {
        return path.resolve(prefix(domain) + TIME.format(time) + ".zip");
    }

    static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + DRAFT);
    }

    private static String prefix(String domain) {
        return "dandori-" + domain.substring(0, 8) + "-";
    }

    /** Of all domains, the newest first. */
    public List<Entry> list() throws IOException {
        List<Entry> entries = new ArrayList<>();
        for (Path file : Disk.children(path)) {
            Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
            try {
                if (name.matches()) {
                    entries.add(new Entry(file, name.group(1), TIME.parse(name.group(2), Instant::from)));
                }
            } catch (DateTimeParseException notOurs) {
                // No manager gives a file such a name.
            }
        }
        entries.sort(Comparator.comparing(Entry::time).reversed());
        return entries;
    }

    /** Deletes what a manager that was killed had half written. */
    void discardDrafts(String domain) throws IOException {
        for (Path file : Disk.children(path)) {
            String name = String.valueOf(file.getFileName());
            if (name.startsWith(prefix(domain)) && name.endsWith(".zip" + DRAFT)) {
                Files.deleteIfExists(file);
            }
        }
    }

    /**
     * Keeps the newest few, and the last of each recent day and week. Only days and weeks that have a backup count, so a
     * long pause or a wrong clock empties nothing.
     *
     * @param fresh kept whatever its name says
     */
    void prune(String domain, Path fresh) throws IOException {
        List<Entry> own = list().stream()
                .filter(entry -> domain.startsWith(entry.domain()))
                .toList();
        Set<Path> kept = new HashSet<>(List.of(fresh));
        keepFirstOfEach(own, Entry::time, NEWEST_KEPT, kept);
        keepFirstOfEach(own, BackupFolder::day, DAYS_KEPT, kept);
        keepFirstOfEach(own, entry -> day(entry).with(DayOfWeek.MONDAY), WEEKS_KEPT, kept);
        for (Entry entry : own) {
            if (!kept.contains(entry.file())) {
                Files.deleteIfExists(entry.file());
            }
        }
    }

    private static LocalDate day(Entry entry) {
        return LocalDate.ofInstant(entry.time(), ZoneOffset.UTC);
    }

    private static void keepFirstOfEach(List<Entry> entries, Function<Entry, Object> period, int most, Set<Path> kept) {
        Set<Object> periods = new HashSet<>();
        for (Entry entry : entries) {
            if (periods.size() < most && periods.add(period.apply(entry))) {
                kept.add(entry.file());
            }
        }
    }
}
