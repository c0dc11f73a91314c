package org.dandori.remote.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.folder.Digests;

/**
 * A jar or a Java runtime, under a name that changes whenever its content does.
 *
 * @param files in {@code source}, or that file itself
 */
record Artifact(String name, Path source, List<Path> files) {
    private static final int HASH_LENGTH = 16;

    static Artifact ofJar(Path jar) throws IOException {
        try (InputStream in = Files.newInputStream(jar)) {
            String digest = Digests.copy(in, OutputStream.nullOutputStream(), Files.size(jar));
            String name = String.valueOf(jar.getFileName()).replaceAll("[^\\w.-]", "_");
            return new Artifact(digest.substring(0, HASH_LENGTH) + "-" + name, jar, List.of(jar));
        }
    }

    static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    static String hash(String text) {
        return Digests.of(text.getBytes(UTF_8)).substring(0, HASH_LENGTH);
    }

    long size() throws IOException {
        long size = 0;
        for (Path file : files) {
            size += Files.size(file);
        }
        return size;
    }

    void writeTo(Tar tar) throws IOException {
        for (Path file : files) {
            tar.add(file.equals(source) ? name : name + "/" + source.relativize(file), file);
        }
    }
}
