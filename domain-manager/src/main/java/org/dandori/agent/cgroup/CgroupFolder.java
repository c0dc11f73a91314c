package org.dandori.agent.cgroup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A cgroup's folder.
 *
 * @param unified whether it is of version 2
 */
public record CgroupFolder(String path, boolean unified) {
    /** This process's cgroups by version 1 controller; the version 2 one is under the empty name. */
    public static Map<String, CgroupFolder> own() {
        Map<String, String> paths = new LinkedHashMap<>();
        text("/proc/self/cgroup").lines().forEach(line -> {
            String[] parts = line.split(":", 3);
            for (String controller : parts[1].split(",", -1)) {
                paths.put(controller, parts[2]);
            }
        });
        Map<String, CgroupFolder> folders = new LinkedHashMap<>();
        text("/proc/self/mountinfo")
                .lines()
                .map(line -> List.of(line.split(" ", -1)))
                .forEach(mount -> {
                    int separator = mount.indexOf("-");
                    String type = mount.get(separator + 1);
                    if (type.startsWith("cgroup")) {
                        boolean unified = type.equals("cgroup2");
                        String root = mount.get(3).equals("/") ? "" : mount.get(3);
                        for (String controller : (unified ? "" : mount.get(separator + 3)).split(",", -1)) {
                            String path = paths.get(controller);
                            if (path != null && path.startsWith(root)) {
                                String folder = new File(mount.get(4), path.substring(root.length())).getPath();
                                folders.putIfAbsent(controller, new CgroupFolder(folder, unified));
                            }
                        }
                    }
                });
        return folders;
    }

    public CgroupFolder child(String name) {
        return new CgroupFolder(path + "/" + name, unified);
    }

    public CgroupFolder parent() {
        return new CgroupFolder(path.substring(0, Math.max(0, path.lastIndexOf('/'))), unified);
    }

    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public String file(String name) {
        return path + "/" + name;
    }

    /** Says whether it is there now, and this process may write in it. */
    public boolean make() {
        File folder = new File(path);
        return (folder.mkdir() || folder.isDirectory()) && folder.canWrite();
    }

    /** Says whether it is gone; a group with processes or groups in it stays. */
    public boolean remove() {
        File folder = new File(path);
        return folder.delete() || !folder.exists();
    }

    /** Whether it is the top of the whole machine, and not merely of what a container sees. */
    boolean isRoot() {
        return unified ? has("cgroup.procs") && !has("cgroup.type") : has("release_agent");
    }

    boolean has(String name) {
        return new File(file(name)).exists();
    }

    List<String> words(String name) {
        return Stream.of(text(file(name)).split("\\s"))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    boolean write(String name, Object value) {
        try {
            Files.writeString(Path.of(file(name)), value.toString(), StandardOpenOption.WRITE);
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    private static String text(String file) {
        try {
            return Files.readString(Path.of(file), ISO_8859_1);
        } catch (IOException absent) {
            return "";
        }
    }
}
