package org.dandori.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.dandori.agent.ScriptedManager.DEDICATED;
import static org.dandori.agent.ScriptedManager.argv;
import static org.dandori.agent.ScriptedManager.eventually;
import static org.dandori.agent.ScriptedManager.shell;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.dandori.agent.owner.Pauses;
import org.dandori.agent.process.Account;
import org.dandori.agent.process.Needed;
import org.dandori.agent.process.SystemPrograms;
import org.dandori.agent.saving.Archive;
import org.dandori.agent.saving.Criu;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.protocol.agent.FromAgent;
import org.dandori.internal.protocol.agent.ToAgent;
import org.dandori.internal.protocol.job.Ending;
import org.dandori.internal.protocol.job.Ending.Kind;
import org.dandori.internal.protocol.job.Logs.Stream;
import org.dandori.internal.protocol.job.SavedState;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.table.Migrate;
import org.dandori.table.Task;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/** What needs root: other accounts, cgroup limits, CRIU and a disk that fills. */
@Tag("system")
class AgentAsRootTest {
    private static final String PERSON = "dandori-t" + ProcessHandle.current().pid();
    private static final Offer ACCOUNTS = new Offer(2, 1L << 30, 1, "", List.of(), Accept.ACCOUNTS, true, 0);
    private static final String COUNT =
            "n=0; while [ ! -e end ]; do n=$((n + 1)); echo $n; echo >>ticks; sleep 0.02; done; exit 7";

    private Path root;
    private ScriptedManager manager;

    @BeforeAll
    static void addAccount() {
        Needed.root();
        assertThat(SystemPrograms.output("useradd", "--no-create-home", "--groups", "users", PERSON))
                .isPresent();
    }

    @AfterAll
    static void removeAccount() {
        SystemPrograms.output("userdel", PERSON);
    }

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        root = Files.setAttribute(folder, "unix:mode", 0711);
        manager = new ScriptedManager(root);
        Files.setAttribute(manager.folder, "unix:mode", 0777);
    }

    @AfterEach
    void stop() throws IOException {
        manager.close();
    }

    private long startAs(String account, Task.Builder task, SavedState saved) {
        manager.job("2", "bob", account);
        return manager.start("2", task, 0, saved, List.of());
    }

    @Test
    void aTaskRunsUnderItsUsersAccountWithItsVariablesIntact() throws IOException {
        manager.startAgent(ACCOUNTS);
        String script =
                "id -un >/dev/stdout; id -Gn; grep CapEff /proc/self/status; printf '%s|' \"$ODD\" \"$USER\" \"$V2\" \"$PWD\"; touch \"$DANDORI_CHECKPOINT_DIR/x\"";
        long run = startAs(
                PERSON, shell(script).env(Map.of("ODD", " a 'b' ${HOME} \\n")).migrate(Migrate.CHECKPOINT), null);
        assertThat(manager.exit(run).ending().kind()).isEqualTo(Kind.DONE);
        assertThat(manager.log("2", run, Stream.OUT).lines())
                .containsExactly(
                        PERSON,
                        PERSON + " users",
                        "CapEff:\t0000000000000000",
                        " a 'b' ${HOME} \\n|" + PERSON + "||" + manager.folder + "|");
    }

    @Test
    void anotherAccountsTaskGetsItsLongTextUmaskAndLimits() throws IOException {
        manager.startAgent(ACCOUNTS);
        String text = ": a step\n".repeat(20_000) + "umask; ulimit -n";
        for (String files : List.of("1000", "50")) {
            manager.jobEnvironment.put(ProcessSettings.VARIABLE, "umask=0007 n=" + files);
            manager.job(files, "bob", PERSON);
            long run = manager.start(files, shell(text), 0, null, List.of());

            assertThat(manager.exit(run).ending().kind()).isEqualTo(Kind.DONE);
            assertThat(manager.log(files, run, Stream.OUT).lines()).containsExactly("0007", files);
        }
    }

    @Test
    void systemAndMissingAccountsAreKeptOff() throws IOException {
        manager.startAgent(ACCOUNTS);
        Map.of(
                        "root",
                        "system account",
                        "daemon",
                        "system account",
                        "nobody",
                        "system account",
                        "0",
                        "no account",
                        "absent",
                        "no account absent")
                .forEach((account, message) -> {
                    Ending ending = manager.exit(startAs(account, shell("touch ran"), null))
                            .ending();
                    assertThat(ending.kind()).isEqualTo(Kind.UNFIT_JOB);
                    assertThat(ending.message()).contains(message);
                });
        assertThat(manager.folder.resolve("ran")).doesNotExist();
    }

    @Test
    void filesAreOpenedWithTheUsersRights() throws IOException {
        manager.startAgent(ACCOUNTS);
        Path closed = Files.setAttribute(Files.createDirectory(manager.folder.resolve("closed")), "unix:mode", 0770);
        Path secret = Files.writeString(closed.resolve("secret"), "x");
        assertThatThrownBy(() -> Account.named(PERSON).orElseThrow().call(() -> Files.readString(secret)))
                .isInstanceOf(AccessDeniedException.class);
        assertThat(secret).hasContent("x");
        assertThat(manager.exit(startAs(PERSON, shell("true").dir("closed"), null))
                        .ending()
                        .message())
                .contains("cannot be entered");
    }

    @Test
    void anotherAccountsPauseCountsOnlyWhileItIsLoggedIn() throws IOException {
        Path open = root.resolve("open");
        Pauses away = new Pauses(root.resolve("own"), open, account -> false);
        Account.named(PERSON).orElseThrow().call(() -> {
            Pauses.begin(open.resolve(PERSON), null);
            return open;
        });
        assertThat(away.current()).isEmpty();
        assertThat(new Pauses(root.resolve("own"), open, PERSON::equals).current())
                .contains("by " + PERSON);
    }

    @Test
    void passingTheMemoryLimitFailsWithBothFigures() throws IOException {
        manager.startAgent(DEDICATED);
        assertThat(manager.run(argv("tail", "/dev/zero").memory(50L << 20)).message())
                .contains("asked for 50", "used");
        assertThat(manager.run(shell("head -c 10M /dev/zero | tail >/dev/null").memory(50L << 20))
                        .kind())
                .isEqualTo(Kind.DONE);
    }

    @Test
    void aFullDiskIsTheNodesFaultAndPasses() throws IOException {
        Path state = Files.createDirectories(NodeIdentity.folder(manager.home, "node"));
        assertThat(SystemPrograms.output("mount", "-t", "tmpfs", "-o", "size=4m", "none", state.toString()))
                .isPresent();
        try {
            manager.startAgent(DEDICATED);
            Files.write(state.resolve("filler"), new byte[(4 << 20) - 200_000]);
            Ending ending = manager.run(shell("head -c 1M /dev/zero"));
            assertThat(ending.kind()).isEqualTo(Kind.NODE_FAULT);
            assertThat(ending.message()).contains("disk is full");
            Files.delete(state.resolve("filler"));
            assertThat(manager.output(shell("echo fine"))).isEqualTo("fine\n");
            manager.agent().close();
        } finally {
            SystemPrograms.output("umount", "--lazy", state.toString());
        }
    }

    /** Lets a run count on, then takes it away; returns its exit. */
    private FromAgent.Exited snapshotOf(long run) {
        long before = manager.size("ticks");
        eventually(() -> manager.size("ticks") > before + 3);
        manager.send(new ToAgent.Stop(run, true));
        FromAgent.Exited exit = manager.exit(run);
        assertThat(exit.ending().kind()).as(exit.toString()).isEqualTo(Kind.SAVED);
        return exit;
    }

    @Test
    void aSnapshotResumesAnUnmodifiedProgramAgainAndAgain() throws IOException {
        Needed.tool(Criu.find().filter(Criu::works).isPresent(), "CRIU");
        manager.startAgent(DEDICATED);
        String job = "1";
        Task.Builder task = shell(COUNT).migrate(Migrate.SNAPSHOT);
        FromAgent.Exited first = snapshotOf(manager.start(job, task, 0, null, List.of()));
        FromAgent.Exited second = snapshotOf(manager.start(job, task, 0, first.saved(), List.of()));
        long third = manager.start(job, task.checkpointEvery(0.5), 0, second.saved(), List.of());
        manager.next(FromAgent.Checkpointed.class, periodic -> periodic.run() == third);
        Files.createFile(manager.folder.resolve("end"));
        assertThat(manager.exit(third).ending().exit()).isEqualTo(7);
        List<Integer> counted = (manager.log(job, first.run(), Stream.OUT)
                        + manager.log(job, second.run(), Stream.OUT)
                        + manager.log(job, third, Stream.OUT))
                .lines()
                .map(Integer::valueOf)
                .toList();
        assertThat(counted)
                .isSorted()
                .doesNotHaveDuplicates()
                .startsWith(1)
                .endsWith(counted.size())
                .hasSizeGreaterThan(8);
    }

    @Test
    void underAccountsNoSnapshotFromAnotherKindOfNodeIsRestored() throws IOException {
        Needed.tool(Criu.find().filter(Criu::works).isPresent(), "CRIU");
        manager.startAgent(DEDICATED);
        SavedState foreign = snapshotOf(manager.start(shell(COUNT).migrate(Migrate.SNAPSHOT)))
                .saved();
        manager.agent().close();

        manager.startAgent(ACCOUNTS);
        long run = startAs(PERSON, argv("id", "-un").migrate(Migrate.SNAPSHOT), foreign);
        manager.exit(run);
        assertThat(manager.log("2", run, Stream.OUT)).isEqualTo(PERSON + "\n");
    }

    private static SavedState underAccounts(FromAgent.Exited exit) {
        SavedState saved = exit.saved();
        return new SavedState(
                saved.digest(), saved.size(), true, saved.seconds(), new SavedState.Maker("", Accept.ACCOUNTS));
    }

    @Test
    void anotherAccountsSnapshotResumesAsThatAccountAndWithNoMoreRights() throws IOException {
        Needed.tool(Criu.find().filter(Criu::worksForOtherAccounts).isPresent(), "CRIU 3.18");
        manager.startAgent(ACCOUNTS);
        Task.Builder task = shell("exec 4>>held; (" + COUNT
                        + "); id -un >&2; grep 'Cap[PEA]' /proc/self/status | cut -f2 | uniq >&2")
                .migrate(Migrate.SNAPSHOT);
        FromAgent.Exited first = snapshotOf(startAs(PERSON, task, null));
        FromAgent.Exited second = snapshotOf(startAs(PERSON, task, underAccounts(first)));
        Files.createFile(manager.folder.resolve("end"));
        long last = startAs(PERSON, task, underAccounts(second));
        assertThat(manager.exit(last).ending().kind()).isEqualTo(Kind.DONE);
        assertThat(manager.log("2", second.run(), Stream.OUT).lines())
                .isNotEmpty()
                .doesNotContain("1");
        assertThat(manager.log("2", last, Stream.ERR).lines()).containsExactly(PERSON, "0000000000000000");

        // The file that it had open is now one of the same size and mode, which only root may write.
        Files.setAttribute(manager.folder.resolve("held"), "unix:uid", 0);
        Files.setAttribute(manager.folder.resolve("held"), "unix:gid", 0);
        FromAgent.Exited refused = manager.exit(startAs(PERSON, task, underAccounts(second)));
        assertThat(refused.stateUnusable()).isTrue();
        assertThat(refused.ending().message()).contains("work lost", "held", "Permission denied");
    }

    @Test
    @EnabledOnOs(architectures = "amd64")
    void aSnapshotIsNotRestoredOnAProcessorThatLacksItsInstructions() throws IOException {
        Needed.tool(Criu.find().filter(Criu::works).isPresent(), "CRIU");
        manager.startAgent(DEDICATED);
        Task.Builder task = shell(COUNT).migrate(Migrate.SNAPSHOT);
        SavedState saved = snapshotOf(manager.start(task)).saved();
        Path archive = manager.parked.resolve(saved.digest());
        Path image = Files.createDirectory(root.resolve("image"));
        try (InputStream in = Files.newInputStream(archive)) {
            Archive.unpack(in, image);
        }
        Files.write(image.resolve("cpuinfo.img"), with3dNow(Files.readAllBytes(image.resolve("cpuinfo.img"))));
        try (OutputStream out = Files.newOutputStream(archive)) {
            Archive.pack(image, out);
        }
        Files.createFile(manager.folder.resolve("end"));
        long run = manager.start("1", task, 0, saved, List.of());
        assertThat(manager.exit(run).ending().exit()).isEqualTo(7);
        assertThat(manager.log("1", run, Stream.ERR)).contains("starting afresh", "CPU instruction capabilities");
    }

    /**
     * No processor has had these instructions since 2011. After its header, CRIU's file is a protocol buffer of pairs of
     * numbers. Their bit is the highest in the second of the words that are tagged 0x30, which takes five bytes.
     */
    private static byte[] with3dNow(byte[] cpuinfo) {
        int at = 12;
        for (int words = 0; words < 2; at++) {
            words += cpuinfo[at++] == 0x30 ? 1 : 0;
            while (cpuinfo[at] < 0) {
                at++;
            }
        }
        cpuinfo[at - 1] |= 0x08;
        return cpuinfo;
    }

    @Test
    void aSnapshotThatCannotBeRestoredStartsAfreshAndSaysWhy() throws IOException {
        Needed.tool(Criu.find().filter(Criu::works).isPresent(), "CRIU");
        manager.startAgent(DEDICATED);
        Task.Builder task = shell("exec 4>>held; " + COUNT).migrate(Migrate.SNAPSHOT);
        SavedState saved = snapshotOf(manager.start(task)).saved();
        Files.delete(manager.folder.resolve("held"));
        Files.createFile(manager.folder.resolve("end"));
        long run = manager.start("1", task, 0, saved, List.of());
        assertThat(manager.exit(run).ending().exit()).isEqualTo(7);
        assertThat(manager.log("1", run, Stream.ERR)).contains("starting afresh", "held");
    }
}
