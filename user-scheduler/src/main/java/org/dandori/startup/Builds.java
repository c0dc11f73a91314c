package org.dandori.startup;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.dandori.internal.home.Home;

/**
 * Tells whether a background process is from an older build than this one, after an upgrade or a change to the sources.
 * A build is known by when its first jar was made, since versions do not change between commits.
 */
public final class Builds {
    private Builds() {}

    /** What a newer command leaves for a busy domain, which then replaces itself. */
    record Successor(List<String> java) {}

    /** Milliseconds since 1970; 0 for classes in a folder. Read once, as an upgrade may replace the jar under us. */
    public static final long THIS = timeOfFirstJar();

    /** Called by the process that has just taken the named lock. */
    static void record(Home home, String process) throws IOException {
        Files.writeString(file(home, process), Long.toString(THIS));
    }

    static boolean isOlder(Home home, String process) throws IOException {
        try {
            return THIS > 0 && Long.parseLong(Files.readString(file(home, process))) < THIS;
        } catch (NoSuchFileException | NumberFormatException stillStarting) {
            return false;
        }
    }

    static Path successorFile(Home home) {
        return home.local().resolve("successor.json");
    }

    private static Path file(Home home, String process) {
        return home.local().resolve(process + ".built");
    }

    private static long timeOfFirstJar() {
        File first = new File(System.getProperty("java.class.path").split(File.pathSeparator, 2)[0]);
        return first.isFile() ? first.lastModified() : 0;
    }
}
