package org.dandori.cli.delegation;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import org.dandori.startup.Builds;

/** What decides how a process sees a folder. Two that agree on it read the same there, and write alike. */
final class Situation {
    private static final List<String> RIGHTS = List.of("Umask:", "Uid:", "Gid:", "Groups:", "CapEff:");

    private Situation() {}

    /** Throws where the system does not tell. */
    static String in(Path folder) throws IOException {
        StringBuilder facts = new StringBuilder()
                .append(Builds.THIS)
                .append(Files.readSymbolicLink(Path.of("/proc/self/ns/mnt")))
                .append(identity(Path.of("/")))
                .append(identity(folder))
                // On a network disk, this also depends on tickets that a login holds and a daemon may have outlived.
                .append(Files.isWritable(folder));
        try (InputStream in = new FileInputStream("/proc/self/status")) {
            for (String line : new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).split("\n", -1)) {
                if (RIGHTS.contains(line.substring(0, line.indexOf(':') + 1))) {
                    facts.append(line);
                }
            }
        }
        return facts.toString();
    }

    private static String identity(Path folder) throws IOException {
        return String.valueOf(
                Files.readAttributes(folder, BasicFileAttributes.class).fileKey());
    }
}
