package org.dandori.agent.process;

import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cgroups this agent may make, always below its own. Each controller is taken from the version that has it. */
public final class Cgroups {
    static final Cgroups NONE = new Cgroups(null, null, null);

    /** The leaf that an agent moves into, since a version 2 cgroup cannot both hold processes and share out limits. */
    static final String AGENT_LEAF = "dandori-agent";

    /** A cgroup's folder. */
    public record Folder(String path, boolean unified) {
        Folder child(String name) {
            return new Folder(path + "/" + name, unified);
        }

        String file(String name) {
            return path + "/" + name;
        }

        boolean make() {
            File folder = new File(path);
            return (folder.mkdir() || folder.isDirectory()) && folder.canWrite();
        }
    }

    private final @Nullable Folder freezer;
    private final @Nullable Folder memory;
    private final @Nullable Folder cpu;
    private final AtomicLong made = new AtomicLong();

    Cgroups(@Nullable Folder freezer, @Nullable Folder memory, @Nullable Folder cpu) {
        this.freezer = freezer;
        this.memory = memory;
        this.cpu = cpu;
    }

    static Cgroups discover(String name, int niceness, int cpus) {
        return below(own(), name, niceness, cpus);
    }

    /** This process's cgroups by version 1 controller; the version 2 one is under the empty name. */
    public static Map<String, Folder> own() {
        Map<String, String> paths = new LinkedHashMap<>();
        Proc.read("/proc/self/cgroup").lines().forEach(line -> {
            String[] parts = line.split(":", 3);
            for (String controller : parts[1].split(",", -1)) {
                paths.put(controller, parts[2]);
            }
        });
        Map<String, Folder> folders = new LinkedHashMap<>();
        Proc.read("/proc/self/mountinfo").lines().map(Proc::words).forEach(mount -> {
            int separator = mount.indexOf("-");
            String type = mount.get(separator + 1);
            if (type.startsWith("cgroup")) {
                boolean unified = type.equals("cgroup2");
                String root = mount.get(3).equals("/") ? "" : mount.get(3);
                for (String controller : (unified ? "" : mount.get(separator + 3)).split(",", -1)) {
                    String path = paths.get(controller);
                    if (path != null && path.startsWith(root)) {
                        String folder = new File(mount.get(4), path.substring(root.length())).getPath();
                        folders.putIfAbsent(controller, new Folder(folder, unified));
                    }
                }
            }
        });
        return folders;
    }

    static Cgroups below(Map<String, Folder> own, String name, int niceness, int cpus) {
        String child = "dandori-" + name;
        Folder unified = unified(own.get(""), child);
        List<String> controllers =
                unified == null ? List.of() : Proc.words(Proc.read(unified.file("cgroup.subtree_control")));
        Folder freezer = unified != null && new File(unified.file("cgroup.freeze")).exists()
                ? unified
                : made(own.get("freezer"), child);
        Folder memory = controllers.contains("memory") ? unified : made(own.get("memory"), child);
        Folder cpu = controllers.contains("cpu") ? unified : made(own.get("cpu"), child);
        if (cpu != null) {
            // Between cgroups the kernel ignores niceness, so the group gets the weight that its niceness stands for.
            Cgroup.weigh(cpu, cpus / Math.pow(1.25, niceness));
        }
        return new Cgroups(freezer, memory, cpu);
    }

    private static @Nullable Folder unified(@Nullable Folder own, String child) {
        if (own == null) {
            return null;
        }
        File file = new File(own.path());
        Folder parent = file.getName().equals(AGENT_LEAF) ? new Folder(file.getParent(), true) : own;
        Folder folder = new File(parent.file("cgroup.procs")).canWrite() ? made(parent, child) : null;
        if (folder == null) {
            return null;
        }
        List<String> offered = Proc.words(Proc.read(parent.file("cgroup.controllers")));
        List<String> wanted =
                Stream.of("memory", "cpu").filter(offered::contains).toList();
        String self = Long.toString(ProcessHandle.current().pid());
        Folder leaf = parent.child(AGENT_LEAF);
        if (!wanted.isEmpty() && Proc.read(parent.file("cgroup.procs")).strip().equals(self) && leaf.make()) {
            Proc.write(leaf.file("cgroup.procs"), self);
        }
        for (String controller : wanted) {
            if (Proc.write(parent.file("cgroup.subtree_control"), "+" + controller)) {
                Proc.write(folder.file("cgroup.subtree_control"), "+" + controller);
            }
        }
        return folder;
    }

    private static @Nullable Folder made(@Nullable Folder parent, String name) {
        return parent != null && parent.child(name).make() ? parent.child(name) : null;
    }

    /** A new, empty group for one tree, with whichever controllers can be had. */
    Cgroup create(Launch.Limits limits) {
        String name = ProcessHandle.current().pid() + "-" + made.incrementAndGet();
        Cgroup group =
                new Cgroup(made(freezer, name), limits.memory() > 0 ? made(memory, name) : null, made(cpu, name));
        group.limit(limits);
        return group;
    }

    /** The groups that exist now; at the start, those of an earlier life. */
    List<Cgroup> existing() {
        return folders().stream()
                .flatMap(folder -> Stream.of(
                        Objects.requireNonNullElse(new File(folder.path()).listFiles(File::isDirectory), new File[0])))
                .map(File::getName)
                .distinct()
                .map(name -> new Cgroup(child(freezer, name), child(memory, name), child(cpu, name)))
                .toList();
    }

    private static @Nullable Folder child(@Nullable Folder parent, String name) {
        return parent == null ? null : parent.child(name);
    }

    void remove() {
        folders().forEach(folder -> new File(folder.path()).delete());
    }

    private List<Folder> folders() {
        return Stream.of(freezer, memory, cpu)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    String description() {
        List<String> parts = new ArrayList<>();
        parts.add("freezing by " + means(freezer, "signals"));
        parts.add("memory limits by " + means(memory, "watching"));
        parts.add("CPU limits by " + means(cpu, "watching"));
        return String.join(", ", parts);
    }

    private static String means(@Nullable Folder folder, String otherwise) {
        return folder == null ? otherwise : folder.unified() ? "cgroup v2" : "cgroup v1";
    }
}
