package org.dandori.internal.folder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.dandori.internal.home.Home;
import org.dandori.internal.paths.FilePaths;

/**
 * Proof that two processes see one folder. Under one running kernel, its device and inode are proof enough. Other
 * machines must find a random word that the submitter wrote there, which no copy made earlier can hold.
 */
public final class FolderMark {
    private static final String WORDS = FilePaths.OWN + "/marks";
    private static final int MOST_WORDS = 4000;
    static final String BOOT = boot();

    private FolderMark() {}

    /** A mark for this machine alone. It writes nothing. */
    public static String local(Path folder) throws IOException {
        return BOOT + " " + identity(folder);
    }

    /** A mark that other machines can check too, unless the folder is read-only. */
    public static String written(Path folder) throws IOException {
        String word = UUID.randomUUID().toString();
        Path file = folder.resolve(WORDS);
        try {
            OwnFolder.make(file.resolveSibling(""));
            if (Files.exists(file) && Files.size(file) > MOST_WORDS * (word.length() + 1L)) {
                List<String> words = Files.readAllLines(file);
                Files.write(file, words.subList(words.size() / 2, words.size()));
            }
            Files.writeString(file, word + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException readOnly) {
            return local(folder);
        }
        return local(folder) + " " + word + " " + Files.getAttribute(file, "unix:ino");
    }

    /**
     * As {@link #written}, but the jobs of one minute share a word. Thousands of them would otherwise push out the
     * words of those that are still waiting.
     */
    public static String recent(Path folder) throws IOException {
        Path file = folder.resolve(WORDS);
        try {
            long age =
                    System.currentTimeMillis() - Files.getLastModifiedTime(file).toMillis();
            List<String> words = Math.abs(age) < 60_000 ? Files.readAllLines(file) : List.of();
            if (!words.isEmpty() && words.get(words.size() - 1).matches("[-0-9a-f]{36}")) {
                return local(folder) + " " + words.get(words.size() - 1) + " " + Files.getAttribute(file, "unix:ino");
            }
        } catch (IOException none) {
            // The first job here.
        }
        return written(folder);
    }

    /** Whether this is the marked folder. An empty mark trusts any folder at the path. */
    public static boolean isAt(Path folder, String mark) {
        if (mark.isEmpty()) {
            return Files.isDirectory(folder);
        }
        String[] parts = mark.split(" ", -1);
        try {
            if (parts.length > 1 && parts[0].equals(BOOT) && parts[1].equals(identity(folder))) {
                return true;
            }
            Path file = folder.resolve(WORDS);
            // The path may lead to another folder than when this machine last looked.
            NetworkCache.refresh(folder, Stream.of(file.toString()));
            // The inode tells a shared folder from one that was copied since, words and all.
            return parts.length == 4
                    && Files.isRegularFile(file)
                    && Files.size(file) < 1 << 20
                    && Files.readString(file).contains(parts[2])
                    && Files.getAttribute(file, "unix:ino").toString().equals(parts[3]);
        } catch (IOException unseen) {
            return false;
        }
    }

    /**
     * As {@link #isAt}, for a process on the machine that the job came from: there the path still leads to the folder
     * after a reboot.
     */
    public static boolean isAt(Path folder, String mark, boolean sameHost) {
        return isAt(folder, mark) || (sameHost && !mark.startsWith(BOOT + " ") && Files.isDirectory(folder));
    }

    /** Whether the mark has no word, so that it proves nothing once its machine has started again. */
    public static boolean isLocal(String mark) {
        return mark.split(" ", -1).length == 2;
    }
    /** Whether two marks for one path may be of one folder, and not of one that was deleted and its successor. */
    public static boolean mayMatch(String one, String other) {
        return !one.isEmpty() && inode(one).equals(inode(other));
    }

    /** A shared disk has the same inodes on every machine, but not the same device. */
    private static String inode(String mark) {
        String[] parts = mark.split(" ", -1);
        return parts.length < 2 ? mark : parts[1].substring(parts[1].indexOf(':') + 1);
    }

    private static String identity(Path folder) throws IOException {
        Map<String, Object> facts = Files.readAttributes(folder, "unix:dev,ino");
        return facts.get("dev") + ":" + facts.get("ino");
    }

    private static String boot() {
        try {
            return Files.readAllLines(Path.of("/proc/sys/kernel/random/boot_id"))
                    .get(0);
        } catch (IOException notLinux) {
            return Home.hostName().replace(' ', '-');
        }
    }
}
