package org.dandori.remote.install;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.dandori.internal.folder.Disk;
import org.dandori.remote.login.LocalPrograms;
import org.jspecify.annotations.Nullable;

/** The running program as other machines get it. Each part is prepared once, when a machine first needs it. */
public final class Release implements AutoCloseable {
    /** What a machine is to run. */
    public enum Part {
        AGENT,
        /** With this machine's Java wherever that fits, even if the other has one. */
        AGENT_WITH_JAVA,
        EVERYTHING
    }

    private static final Pattern MANAGER_ONLY = Pattern.compile(
            "(\\p{XDigit}{16}-)?(sqlite-jdbc|jetty-|javalin|htm-|kotlin-|annotations-|jakarta\\.|asm-|micrometer-|prometheus-|HdrHistogram|jsch-).*");
    private static final String MODULES = "java.base,java.logging,java.management,java.naming,java.net.http,java.sql,"
            + "jdk.crypto.ec,jdk.management,jdk.net,jdk.unsupported,jdk.zipfs";

    private final List<Path> classPath;
    private final String mainClass;
    private final Path cache;
    private final Path javaHome = Path.of(System.getProperty("java.home"));
    private final Object runtimeLock = new Object();
    private @Nullable List<Artifact> jars;
    private @Nullable Path scratch;

    /** @param cache a folder for the trimmed Java runtime */
    public Release(String classPath, String mainClass, Path cache) {
        this.classPath = entries(classPath);
        this.mainClass = mainClass;
        this.cache = cache;
    }

    static List<Path> entries(String classPath) {
        return Stream.of(classPath.split(File.pathSeparator, -1))
                .filter(entry -> !entry.isEmpty())
                .map(Path::of)
                .filter(Files::exists)
                .toList();
    }

    static boolean isForAgents(Path jar) {
        return !MANAGER_ONLY.matcher(String.valueOf(jar.getFileName())).matches();
    }

    String mainClass() {
        return mainClass;
    }

    synchronized List<Artifact> jars(Part part) throws IOException {
        if (jars == null) {
            List<Artifact> all = new ArrayList<>();
            for (Path entry : classPath) {
                all.add(Artifact.ofJar(Files.isDirectory(entry) ? pack(entry, all.size()) : entry));
            }
            jars = all;
        }
        return jars.stream()
                .filter(jar -> part == Part.EVERYTHING || isForAgents(jar.source()))
                .toList();
    }

    private Path pack(Path folder, int position) throws IOException {
        if (scratch == null) {
            scratch = Files.createTempDirectory(cache, "jars");
        }
        Path jar = scratch.resolve("classes" + position + ".jar");
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(jar))) {
            pack(folder, out);
        }
        return jar;
    }

    // Without times, so that equal folders make equal jars.
    static void pack(Path folder, OutputStream out) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.setLevel(1);
            for (Path file : Artifact.filesIn(folder)) {
                ZipEntry entry = new ZipEntry(folder.relativize(file).toString());
                entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                zip.putNextEntry(entry);
                Files.copy(file, zip);
            }
        }
        bytes.writeTo(out);
    }

    /** Whether this machine's Java was built for the system and processor that {@code uname -s -m} names. */
    static boolean runtimeFits(String platform) {
        return plain(platform).equals(plain(platform()));
    }

    static String platform() {
        return System.getProperty("os.name") + " " + System.getProperty("os.arch");
    }

    private static String plain(String platform) {
        return platform.toLowerCase(Locale.ROOT)
                .replace("mac os x", "darwin")
                .replace("amd64", "x86_64")
                .replace("arm64", "aarch64");
    }

    String runtimeName() throws IOException {
        return Artifact.hash(String.join(
                        " ",
                        platform(),
                        System.getProperty("java.vendor"),
                        System.getProperty("java.runtime.version"),
                        MODULES))
                + "-java";
    }

    /** This machine's Java: a third of it where jlink can trim it, else all that runs programs. */
    Artifact runtime() throws IOException {
        synchronized (runtimeLock) {
            Path trimmed = cache.resolve(runtimeName());
            Path source = Files.isDirectory(trimmed) || trim(trimmed) ? trimmed : javaHome;
            List<Path> files = new ArrayList<>(List.of(source.resolve("bin/java")));
            for (String folder : List.of("conf", "lib", "legal/java.base")) {
                if (Files.isDirectory(source.resolve(folder))) {
                    files.addAll(Artifact.filesIn(source.resolve(folder)));
                }
            }
            files.removeIf(file -> !Files.isReadable(file)
                    || String.valueOf(file.getFileName()).matches("src\\.zip|ct\\.sym|classes_.*\\.jsa"));
            return new Artifact(runtimeName(), source, files);
        }
    }

    private boolean trim(Path into) throws IOException {
        Path jlink = javaHome.resolve("bin/jlink");
        if (!Files.isExecutable(jlink)) {
            return false;
        }
        Path draft = Files.createTempDirectory(cache, "java");
        try {
            Path image = draft.resolve("image");
            List<String> command = List.of(
                    jlink.toString(),
                    "-J-XX:TieredStopAtLevel=1",
                    "-J-XX:+UseSerialGC",
                    "--no-header-files",
                    "--no-man-pages",
                    "--add-modules",
                    MODULES,
                    "--output",
                    image.toString());
            // Another command may have finished the same work meanwhile.
            return LocalPrograms.run(command).exit() == 0
                    && (image.toFile().renameTo(into.toFile()) || Files.isDirectory(into));
        } finally {
            Disk.deleteTree(draft);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (scratch != null) {
            Disk.deleteTree(scratch);
        }
    }
}
