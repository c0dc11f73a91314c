package org.dandori.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Makes tasks fail or wait, and hears what they do, through a hook that every command calls. Its files lie outside the
 * job's folder, so a trap changes nothing that a task is made from.
 */
final class Traps {
    /** Called as {@code hook FOLDER STEP EVENT [TEXT]}. Under the oracle it only notes what steps saw. */
    private static final String HOOK = """
            #!/bin/sh
            folder=${0%/*}/$1 step=$2 trap=${0%/*}/$1/$2
            if [ -z "$DANDORI_TASK" ]; then
              [ "$3" != saw ] || echo "$step $4" >> "$folder/wanted"
              exit 0
            fi
            strikes() {
              [ -e "$trap.$1" ] || return
              [ ! -e "$trap.once" ] || rm "$trap.$1" 2>/dev/null || return
              echo "$step" >> "$folder/struck"
            }
            case $3 in
              begins)
                echo "$step" >> "$folder/ran"
                ! strikes OMIT ;;
              saw) echo "$step $4" >> "$folder/seen" ;;
              halfway)
                if strikes EXIT; then echo "a planted failure" >&2; exit 1; fi
                if strikes KILL; then kill -9 $PPID; exit 1; fi
                if [ -e "$trap.hold" ]; then echo "$DANDORI_JOB $DANDORI_NODE" >> "$folder/held"; fi
                while [ -e "$trap.hold" ]; do sleep 0.05; done ;;
            esac
            """;

    enum Failure {
        /** With half of the output written. */
        EXIT,
        /** By {@code kill -9}, with half of the output written. */
        KILL,
        /** Exits with 0 and writes nothing. */
        OMIT
    }

    /** Where a task waits. */
    record Held(String job, String node) {}

    private final Path folder;
    private final List<Path> planted = new ArrayList<>();

    /** @param folder new, and beside the hook */
    Traps(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
    }

    static void installHook(Path parent) throws IOException {
        Path hook = Files.writeString(Files.createDirectories(parent).resolve("hook"), HOOK);
        Files.setPosixFilePermissions(hook, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** The words that a command calls the hook with. */
    String hook() {
        return folder.resolveSibling("hook") + " " + folder.getFileName();
    }

    void fail(String step, Failure failure, boolean once) throws IOException {
        plant(step + "." + failure);
        if (once) {
            plant(step + ".once");
        }
    }

    /** Has the step wait, with half of its output written, until {@link #clear}. */
    void hold(String step) throws IOException {
        plant(step + ".hold");
    }

    private void plant(String name) throws IOException {
        planted.add(Files.createFile(folder.resolve(name)));
    }

    void clear() throws IOException {
        for (Path file : planted) {
            Files.deleteIfExists(file);
        }
        planted.clear();
    }

    Optional<Held> held() throws IOException {
        return read("held").stream()
                .findFirst()
                .map(line -> line.split(" ", -1))
                .map(words -> new Held(words[0], words[1]));
    }

    /** The steps that began, once for each attempt. */
    List<String> ran() throws IOException {
        return read("ran");
    }

    int struck() throws IOException {
        return read("struck").size();
    }

    /** What steps without outputs read. */
    List<String> seen() throws IOException {
        return read("seen");
    }

    /** What they read in the oracle's run, which is then forgotten. */
    List<String> takeWanted() throws IOException {
        List<String> wanted = read("wanted");
        Files.deleteIfExists(folder.resolve("wanted"));
        return wanted;
    }

    /** Forgets what tasks have done so far. */
    void forget() throws IOException {
        for (String log : List.of("ran", "struck", "held", "seen")) {
            Files.deleteIfExists(folder.resolve(log));
        }
    }

    private List<String> read(String log) throws IOException {
        return Files.exists(folder.resolve(log)) ? Files.readAllLines(folder.resolve(log)) : List.of();
    }
}
