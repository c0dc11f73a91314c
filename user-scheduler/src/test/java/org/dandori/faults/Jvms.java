package org.dandori.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.dandori.cli.Main;
import org.dandori.hosts.Tools;

/** Starts the product again and again, cheaply: what the first lives loaded goes into a class archive. */
public final class Jvms {
    private final Path folder;
    private final Path archive;
    private final List<String> common;
    private final List<Path> classLists = new ArrayList<>();

    /** @param temporary the processes' folder for temporary files */
    public Jvms(Path folder, Path temporary) throws IOException {
        this.folder = Files.createDirectories(folder);
        archive = folder.resolve("classes.jsa");
        List<String> jars = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty() && Files.exists(Path.of(entry))) {
                jars.add(Files.isDirectory(Path.of(entry)) ? pack(entry, jars.size()) : entry);
            }
        }
        common = List.of(
                tool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx128m",
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.io.tmpdir=" + Files.createDirectories(temporary),
                // An agent passes it on to the command that its tasks call.
                "-Ddandori.archive=" + archive,
                "-cp",
                String.join(File.pathSeparator, jars));
    }

    static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    /** Only classes in jars can be archived. */
    private String pack(String classes, int number) {
        String jar = folder.resolve(number + ".jar").toString();
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "c0Mf", jar, "-C", classes, "."))
                .isZero();
        return jar;
    }

    public synchronized List<String> dandori() {
        List<String> words = new ArrayList<>(common);
        if (Files.exists(archive)) {
            words.add("-XX:SharedArchiveFile=" + archive);
        } else {
            Path list = folder.resolve(classLists.size() + ".classes");
            classLists.add(list);
            words.add("-XX:DumpLoadedClassList=" + list);
        }
        words.add(Main.class.getName());
        return words;
    }

    public synchronized void archiveClasses() throws IOException {
        Set<String> classes = new LinkedHashSet<>();
        for (Path list : classLists) {
            // Its writer still runs, so the last line may be half a line.
            String text = Files.readString(list);
            text.substring(0, text.lastIndexOf('\n'))
                    .lines()
                    .forEach(line -> classes.add(line.replaceAll(" id: .*", "")));
        }
        List<String> words = new ArrayList<>(common);
        words.addAll(List.of(
                "-Xshare:dump",
                "-XX:SharedClassListFile=" + Files.write(folder.resolve("all.classes"), classes),
                "-XX:SharedArchiveFile=" + archive));
        Tools.run(words.toArray(String[]::new));
    }
}
