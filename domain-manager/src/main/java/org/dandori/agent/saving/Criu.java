package org.dandori.agent.saving;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.ProcessTree;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.agent.process.SystemPrograms;
import org.dandori.internal.folder.Disk;
import org.jspecify.annotations.Nullable;

/**
 * Dumps and restores process trees. A tree is restored into pid and mount namespaces of its own, where its old pids
 * are free. CRIU does not pass on a restored tree's exit status, so a task runs under a shell that writes it to
 * descriptor 3; that file and the logs are replaced by the new run's at each restore.
 *
 * <p>For another account's task, CRIU runs as that account, with the few capabilities that it needs. As root it would
 * open again whatever the user has meanwhile put at the path of one of the task's files, and could not enter a home on
 * NFS. The image lies below a folder of root's, which CRIU is started inside and the user cannot reach.
 */
public final class Criu {
    private static final Duration LONGEST_DUMP = Duration.ofMinutes(30);
    private static final String DESCRIPTION = "dandori.txt";
    private static final String PID_FILE = "restored.pid";

    private static final String REOPEN = "exec >>\"$1\" 2>>\"$2\" 3>>\"$3\"; shift 3; exec \"$@\"";

    /** A program picks its instructions as it starts, and would crash on a processor that lacks some of them. */
    private static final String SAME_INSTRUCTIONS = "--cpu-cap=fpu,ins";

    /** CRIU looks at the paths of the logs, which lie in the agent's own folder. */
    private static final String[] TO_DUMP = {"checkpoint_restore", "sys_ptrace", "dac_read_search"};

    private static final String[] TO_RESTORE = {"checkpoint_restore", "setpcap"};

    private final String program;
    private final String unshare;
    private final @Nullable Account account;

    private Criu(String program, String unshare, @Nullable Account account) {
        this.program = program;
        this.unshare = unshare;
        this.account = account;
    }

    /** CRIU, if it is installed and this account could use it. Quick, unlike {@link #works}. */
    public static Optional<Criu> find() {
        if (!System.getProperty("user.name").equals("root")) {
            return Optional.empty();
        }
        String program = ProgramSearch.helper("criu");
        String unshare = ProgramSearch.helper("unshare");
        return program == null || unshare == null || ProgramSearch.helper("nsenter") == null
                ? Optional.empty()
                : Optional.of(new Criu(program, unshare, null));
    }

    public boolean works() {
        return SystemPrograms.output(program, "check").isPresent();
    }

    /** That needs CRIU 3.18 and Linux 5.9. */
    public boolean worksForOtherAccounts() {
        return Account.named("nobody")
                .map(nobody -> Stream.concat(
                                nobody.switchCommand(TO_DUMP).stream(), Stream.of(program, "check", "--unprivileged"))
                        .toList())
                .flatMap(words -> SystemPrograms.output(words.toArray(String[]::new)))
                .isPresent();
    }

    /** @param other null for the agent's own */
    public Criu forAccount(@Nullable Account other) {
        return new Criu(program, unshare, other);
    }

    /** The words that run a task so that it can be dumped. */
    public static List<String> wrap(List<String> argv) {
        return Stream.concat(Stream.of("/bin/sh", "-c", "(exec \"$@\" 3>&-); echo $? >&3", "sh"), argv.stream())
                .toList();
    }

    /**
     * Writes an image into an empty folder.
     *
     * @param outputs the files behind the tree's descriptors 1 to 3
     * @param restoredPid for a tree that was itself restored, {@link #pidIn} its image; otherwise 0
     * @param goOn whether the tree lives on; it always does if the dump fails
     */
    public void dump(ProcessTree tree, List<Path> outputs, long restoredPid, Path image, boolean goOn)
            throws IOException {
        List<String> argv = new ArrayList<>();
        long pid = restoredPid == 0 ? tree.pid() : restoredPid;
        if (restoredPid != 0) {
            List<Long> pids = tree.pids();
            if (pids.size() < 3) {
                throw new IOException("it was still being restored");
            }
            argv.addAll(List.of("nsenter", "--target", pids.get(1).toString(), "--pid", "--mount"));
        }
        argv.addAll(command("dump", image, TO_DUMP));
        argv.addAll(List.of(SAME_INSTRUCTIONS, "--tree", Long.toString(pid)));
        // If CRIU killed a restored tree itself, the namespace would end, and CRIU with it.
        argv.add(goOn ? "--leave-running" : "--leave-stopped");
        List<String> description = new ArrayList<>(List.of(Long.toString(pid)));
        for (Path output : outputs) {
            description.add(output.toRealPath().toString());
        }
        Files.write(image.resolve(DESCRIPTION), description);
        if (SystemPrograms.output(LONGEST_DUMP, argv).isEmpty()) {
            throw new IOException(complaint(image, "dump"));
        }
        if (!goOn) {
            tree.kill();
        }
    }

    /**
     * The words that restore an image and last as long as its tree.
     *
     * @param outputs the files for descriptors 1 to 3. They are opened inside the new mount namespace, or the tree could not be dumped again
     */
    public List<String> restore(Path image, List<Path> outputs) throws IOException {
        List<String> argv =
                new ArrayList<>(List.of(unshare, "--pid", "--mount-proc", "--fork", "/bin/sh", "-c", REOPEN, "sh"));
        outputs.forEach(output -> argv.add(output.toString()));
        argv.addAll(command("restore", image, TO_RESTORE));
        // An earlier release's image does not say what processor it was made on.
        if (Files.exists(image.resolve("cpuinfo.img"))) {
            argv.add(SAME_INSTRUCTIONS);
        }
        argv.addAll(
                List.of("--pidfile", account == null ? image.resolve(PID_FILE).toString() : PID_FILE));
        List<String> description = Files.readAllLines(image.resolve(DESCRIPTION));
        for (int descriptor = 1; descriptor < description.size(); descriptor++) {
            argv.addAll(List.of(
                    "--inherit-fd",
                    "fd[" + descriptor + "]:" + description.get(descriptor).substring(1)));
        }
        return argv;
    }

    public static long pidIn(Path image) throws IOException {
        return Long.parseLong(Files.readAllLines(image.resolve(DESCRIPTION)).get(0));
    }

    /** After {@link #restore} has ended: why the tree never came back to life, if it did not. */
    public static Optional<String> restoreFailure(Path image) {
        return Files.exists(image.resolve(PID_FILE)) ? Optional.empty() : Optional.of(complaint(image, "restore"));
    }

    private List<String> command(String action, Path image, String[] capabilities) throws IOException {
        List<String> words = new ArrayList<>();
        if (account != null) {
            for (Path file : Disk.children(image)) {
                account.give(file);
            }
            account.give(image);
            words.addAll(List.of("/usr/bin/env", "-C", image.toString()));
            words.addAll(account.switchCommand(capabilities));
        }
        words.addAll(List.of(
                program,
                action,
                "--no-default-config",
                "--images-dir",
                account == null ? image.toString() : ".",
                "--log-file",
                action + ".log",
                "--manage-cgroups=ignore",
                "--file-locks"));
        if (account != null) {
            words.add("--unprivileged");
        }
        return words;
    }

    /** CRIU gives its reasons only in its log. They are shown, and decide nothing. */
    private static String complaint(Path image, String action) {
        try (Stream<String> lines = Files.lines(image.resolve(action + ".log"), ISO_8859_1)) {
            // Wherever it may not raise its own limits CRIU complains, and carries on.
            return lines.filter(line -> line.contains("Error") && !line.contains("RLIMIT_NOFILE for self"))
                    .findFirst()
                    .map(line -> "CRIU says: " + line.replaceFirst(".*?Error \\([^)]*\\): ", ""))
                    .orElse("CRIU failed");
        } catch (IOException noLog) {
            return "CRIU did not start";
        }
    }
}
