package org.dandori.agent.parallel;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import org.dandori.internal.command.Shells;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.text.ShellWords;

/**
 * The agent's own program, as tasks can run it.
 *
 * @param programs a folder with a {@code dandori} command
 * @param library one jar that refers to all the others
 */
public record TaskTools(Path programs, Path library) {
    /**
     * @param entries the class path
     * @param open whether tasks run under other accounts, which get copies of what they could not read
     */
    static TaskTools install(Path folder, String entries, String mainClass, boolean open) throws IOException {
        // Tasks that an earlier build started may be using its copies.
        Path copies = folder.resolve("lib-" + UUID.randomUUID());
        List<Path> classPath = new ArrayList<>();
        for (String entry : entries.split(File.pathSeparator, -1)) {
            Path path = Path.of(entry).toAbsolutePath();
            if (!entry.isEmpty() && Files.exists(path)) {
                classPath.add(
                        open && !isPublic(path)
                                ? copy(path, publicFolder(copies).resolve(classPath.size() + "-" + path.getFileName()))
                                : path);
            }
        }
        Path javaHome = Path.of(System.getProperty("java.home"));
        if (open && !isPublic(javaHome.resolve("bin/java"))) {
            javaHome = copy(javaHome, publicFolder(copies).resolve("java"));
        }
        List<String> command = new ArrayList<>(List.of(
                javaHome.resolve("bin/java").toString(),
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-XX:TieredStopAtLevel=1",
                "-Xlog:disable",
                "--enable-native-access=ALL-UNNAMED"));
        String archive = System.getProperty("dandori.archive");
        if (archive != null) {
            command.add("-XX:SharedArchiveFile=" + archive);
        }
        Path programs = publicFolder(folder.resolve("bin"));
        command.addAll(List.of(
                "-Ddandori.launcher=" + programs.resolve("dandori"),
                "-cp",
                classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)),
                mainClass));
        writeProgram(
                programs.resolve("dandori"),
                "#!" + String.join(" ", Shells.keepingFunctions())
                        + "\nexport DANDORI_LC_ALL=\"${LC_ALL-}\" LC_ALL=C.UTF-8\nexec " + ShellWords.join(command)
                        + " \"$@\"\n");
        return new TaskTools(programs, writeLibrary(folder.resolve("dandori.jar"), classPath));
    }

    static void removeCopies(Path folder) throws IOException {
        for (Path child : Disk.children(folder)) {
            if (String.valueOf(child.getFileName()).startsWith("lib")) {
                Disk.deleteTree(child);
            }
        }
    }

    /** A shell that is running the earlier text keeps that. */
    public static void writeProgram(Path file, String text) throws IOException {
        PrivateFiles.replace(
                file, file.resolveSibling(""), draft -> Disk.setMode(Files.writeString(draft, text), 0755));
    }

    static Path publicFolder(Path folder) throws IOException {
        Disk.setMode(Files.createDirectories(folder), 0755);
        return folder;
    }

    private static Path writeLibrary(Path jar, List<Path> classPath) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        classPath.stream()
                                .map(path -> path.toUri().toASCIIString())
                                .collect(Collectors.joining(" ")));
        PrivateFiles.replace(jar, jar.resolveSibling(""), draft -> {
            try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(draft), manifest)) {
                out.finish();
            }
            Disk.setMode(draft, 0644);
        });
        return jar;
    }

    private static boolean isPublic(Path path) throws IOException {
        for (Path above = path.getParent(); above != null; above = above.getParent()) {
            if (!Files.getPosixFilePermissions(above).contains(PosixFilePermission.OTHERS_EXECUTE)) {
                return false;
            }
        }
        Path real = path.toRealPath();
        return real.equals(path)
                ? Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_READ)
                : isPublic(real);
    }

    private static Path copy(Path from, Path to) throws IOException {
        if (Files.isDirectory(from)) {
            publicFolder(to);
            for (Path child : Disk.children(from)) {
                copy(child, to.resolve(String.valueOf(child.getFileName())));
            }
        } else if (Files.exists(from)) {
            Disk.setMode(Files.copy(from, to), Files.isExecutable(from) ? 0755 : 0644);
        }
        return to;
    }
}
