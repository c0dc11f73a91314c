package org.dandori.releases;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The golden files of one subject: {@code SUBJECT-N.txt} holds a line for each fact that release N added. A released
 * file never changes.
 */
public final class Pinned {
    static final Path FOLDER =
            Path.of(System.getProperty("dandori.root"), "user-scheduler/src/test/resources/org/dandori/releases");

    private final String subject;
    private final Set<String> lines = new TreeSet<>();

    public Pinned(String subject) throws IOException {
        this.subject = subject;
        try (Stream<Path> files = Files.list(FOLDER)) {
            for (Path file : files.toList()) {
                if (file.getFileName().toString().matches(subject + "-[0-9]+\\.txt")) {
                    lines.addAll(Files.readAllLines(file));
                }
            }
        }
    }

    public Set<String> lines() {
        return lines;
    }

    /** With {@code -Ddandori.pin=N}, adds what is not pinned yet to the file of release N. */
    public void addIfAsked(Collection<String> present) throws IOException {
        Integer release = Integer.getInteger("dandori.pin");
        List<String> added = new ArrayList<>(new TreeSet<>(present));
        added.removeAll(lines);
        if (release != null && !added.isEmpty()) {
            Path file = FOLDER.resolve(subject + "-" + release + ".txt");
            Files.write(file, added, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
    }
}
