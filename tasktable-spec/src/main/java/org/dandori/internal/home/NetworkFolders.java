package org.dandori.internal.home;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells folders on other machines' disks from local ones. */
public final class NetworkFolders {
    private static final Path MOUNTS = Path.of("/proc/self/mounts");
    private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-7]{3})");
    private static final Set<String> NETWORK_FILE_SYSTEMS = Set.of(
            "nfs",
            "nfs4",
            "cifs",
            "smb3",
            "smbfs",
            "afs",
            "lustre",
            "gpfs",
            "beegfs",
            "ceph",
            "panfs",
            "9p",
            "fuse.sshfs",
            "fuse.glusterfs",
            "fuse.ceph-fuse");

    private NetworkFolders() {}

    /** The file system that a folder lies on. */
    public record Mount(String type, List<String> options) {
        public boolean isRemote() {
            return NETWORK_FILE_SYSTEMS.contains(type);
        }

        /** Why nothing read there can be taken for current, even from a file just opened; empty if it can. */
        public String doubt() {
            return options.contains("nocto") ? "the job's folder is mounted with nocto, and may show old files" : "";
        }
    }

    public static Mount mountOf(Path folder) throws IOException {
        // Java names the first file system at a mount point, which for an automounted one is autofs.
        return Files.exists(MOUNTS)
                ? mountOf(
                        folder.toRealPath().toString(), new String(Files.readAllBytes(MOUNTS), StandardCharsets.UTF_8))
                : new Mount(Files.getFileStore(folder).type(), List.of());
    }

    /** @param mounts in the format of fstab. Of those at the nearest mount point, the last covers the others */
    static Mount mountOf(String folder, String mounts) {
        Mount mount = new Mount("", List.of());
        int nearest = 0;
        for (String line : mounts.lines().toList()) {
            String[] fields = line.split(" ", -1);
            String point = fields[1].equals("/") ? "/" : unescape(fields[1]) + "/";
            if (point.length() >= nearest && (folder + "/").startsWith(point)) {
                nearest = point.length();
                mount = new Mount(fields[2], List.of(fields[3].split(",", -1)));
            }
        }
        return mount;
    }

    private static String unescape(String field) {
        return field.indexOf('\\') < 0
                ? field
                : OCTAL_ESCAPE
                        .matcher(field)
                        .replaceAll(escape ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 8))));
    }
}
