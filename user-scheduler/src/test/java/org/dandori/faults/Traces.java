package org.dandori.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.dandori.hosts.Tools;

/** What processes hold and leave behind, as the system sees it. */
final class Traces {
    private Traces() {}

    static int descriptors(ProcessHandle process) {
        return children(new File("/proc/" + process.pid() + "/fd")).size();
    }

    static int threads(ProcessHandle process) {
        return children(new File("/proc/" + process.pid() + "/task")).size();
    }

    /** Bytes that survive a full collection. */
    static long heap(ProcessHandle process) {
        String histogram = histogram(process);
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    static String largestClasses(ProcessHandle process) {
        return String.join("\n", histogram(process).lines().limit(25).toList());
    }

    private static String histogram(ProcessHandle process) {
        return Tools.run(Jvms.tool("jcmd"), "-J-XX:TieredStopAtLevel=1", "" + process.pid(), "GC.class_histogram");
    }

    /** The living processes whose command line or environment mentions the text. */
    static List<ProcessHandle> processes(String text) {
        return ProcessHandle.allProcesses()
                .filter(process -> Stream.of("environ", "cmdline")
                        .anyMatch(part -> read(process, part).contains(text)))
                .toList();
    }

    static String read(ProcessHandle process, String part) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), part), ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }

    /** An agent's cgroups, and those of its tasks below them. */
    static List<File> cgroups(String label) {
        return below(new File("/sys/fs/cgroup"), File::isDirectory).stream()
                .filter(group -> group.getPath().contains("dandori-" + label))
                .toList();
    }

    /** How many files of each kind there are: names that differ only in numbers are of one kind. */
    static Map<String, Integer> files(Path folder) {
        Map<String, Integer> kinds = new TreeMap<>();
        for (File file : below(folder.toFile(), any -> true)) {
            if (!file.isDirectory()) {
                kinds.merge(
                        folder.relativize(file.toPath()).toString().replaceAll("[0-9a-f]{8,}|\\d+", "#"),
                        1,
                        Integer::sum);
            }
        }
        return kinds;
    }

    /** Unlike Files.walk, this bears files that vanish meanwhile. */
    private static List<File> below(File folder, Predicate<File> wanted) {
        List<File> found = new ArrayList<>();
        for (File child : children(folder)) {
            if (wanted.test(child) && !Files.isSymbolicLink(child.toPath())) {
                found.add(child);
                found.addAll(below(child, wanted));
            }
        }
        return found;
    }

    private static List<File> children(File folder) {
        return List.of(Objects.requireNonNullElse(folder.listFiles(), new File[0]));
    }
}
