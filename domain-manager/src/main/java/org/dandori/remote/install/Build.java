package org.dandori.remote.install;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * The part of a program that an agent needs. It is known by the classes in its jars, and not by their names, order or
 * times, so the same sources give the same build however they were packed or installed.
 */
public final class Build {
    private static final int CHUNK_BYTES = 128 * 1024;
    private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;
    private static @Nullable Build running;

    /** By id, in the order of the class path. */
    private final Map<String, Jar> jars = new LinkedHashMap<>();

    /** @param held null for a folder of classes */
    private record Jar(Path path, @Nullable RandomAccessFile held) {}

    private Build() {}

    /** Of this process. Its jars are held open from the first call, as a package manager may then replace them. */
    public static synchronized Build running() throws IOException {
        if (running == null) {
            Build build = new Build();
            for (Path entry : Release.entries(System.getProperty("java.class.path"))) {
                if (Release.isForAgents(entry)) {
                    RandomAccessFile held = Files.isDirectory(entry) ? null : new RandomAccessFile(entry.toFile(), "r");
                    build.jars.put(idOfJar(entry), new Jar(entry.toAbsolutePath(), held));
                }
            }
            running = build;
        }
        return running;
    }

    public String id() {
        return idOf(jars.keySet());
    }

    public static String idOf(Collection<String> jars) {
        return Artifact.hash(String.join(" ", new TreeSet<>(jars)));
    }

    public List<String> jars() {
        return List.copyOf(jars.keySet());
    }

    public List<Path> paths() {
        return jars.values().stream().map(Jar::path).toList();
    }

    /** The same for a folder of classes as for a jar of them. */
    public static String idOfJar(Path entry) throws IOException {
        long sum = 0;
        if (Files.isDirectory(entry)) {
            sum = sumOfFolder(entry.toFile(), "");
        } else {
            try (ZipFile zip = new ZipFile(entry.toFile())) {
                for (ZipEntry each : Collections.list(zip.entries())) {
                    sum += each.isDirectory() ? 0 : term(each.getName(), each.getCrc());
                }
            }
        }
        return HexFormat.of().toHexDigits(sum);
    }

    private static long sumOfFolder(File folder, String prefix) throws IOException {
        long sum = 0;
        for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
            if (file.isDirectory()) {
                sum += sumOfFolder(file, prefix + file.getName() + "/");
            } else {
                try (InputStream in = new FileInputStream(file)) {
                    CRC32 checksum = new CRC32();
                    checksum.update(in.readAllBytes());
                    sum += term(prefix + file.getName(), checksum.getValue());
                }
            }
        }
        return sum;
    }

    /**
     * Every agent sums these as it starts, so they are cheap. They guard against mishaps only: whom to trust is settled
     * by the connection, or by who may write the files.
     */
    private static long term(String name, long checksum) {
        // Maven notes there which version of itself made the jar.
        if (name.startsWith("META-INF/maven/")) {
            return 0;
        }
        long mixed = ((long) name.hashCode() << Integer.SIZE) | checksum;
        for (int round = 0; round < 3; round++) {
            mixed = (mixed ^ (mixed >>> Integer.SIZE)) * GOLDEN_RATIO;
        }
        return mixed;
    }

    /** @param id one of {@link #jars} */
    public void write(String id, OutputStream out) throws IOException {
        Jar jar = Objects.requireNonNull(jars.get(id));
        RandomAccessFile held = jar.held();
        if (held == null) {
            Release.pack(jar.path(), out);
            return;
        }
        byte[] chunk = new byte[CHUNK_BYTES];
        for (long done = 0; ; ) {
            int count;
            // Not through a channel, which an interrupted reader would close for everyone.
            synchronized (held) {
                held.seek(done);
                count = held.read(chunk);
            }
            if (count < 0) {
                return;
            }
            out.write(chunk, 0, count);
            done += count;
        }
    }
}
