package org.dandori.manager.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.dandori.manager.server.Bench.refused;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Refusal.Code;
import org.dandori.internal.protocol.admin.Audit;
import org.dandori.internal.protocol.admin.DomainRequest;
import org.dandori.internal.protocol.admin.ManagerRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest;
import org.dandori.internal.protocol.admin.SuccessionRequest.BackupStatus;
import org.dandori.internal.protocol.admin.SuccessionRequest.ScheduleBackups;
import org.dandori.internal.wire.Credential;
import org.dandori.internal.wire.ManagerTerm;
import org.dandori.manager.Services;
import org.dandori.manager.server.succession.Placement;
import org.dandori.manager.server.succession.Restoration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BackupScheduleTest extends WithBench {
    private BackupStatus schedule(Path into, double every) throws IOException {
        return bench.admin.call(new ScheduleBackups(into.toString(), every));
    }

    private List<String> notices() throws IOException {
        return bench.admin.call(new DomainRequest.GetOverview()).notices();
    }

    private static Restoration.Restored restore(Home home, Path source) throws IOException {
        return Restoration.restore(home, source, Placement.Wishes.NONE, placement -> {});
    }

    @Test
    void pruningKeepsRecentDaysAndWeeksAndNeverTouchesAnothersFile() throws IOException {
        Path into = Files.createDirectory(folder.resolve("backups"));
        String own = "dandori-" + bench.admin.welcome().domain().substring(0, 8) + "-";
        for (int day = 1; day <= 30; day++) {
            for (String hour : List.of("06", "18")) {
                Files.createFile(into.resolve("%s202006%02dT%s0000.000Z.zip".formatted(own, day, hour)));
            }
        }
        Files.createFile(into.resolve(own + "20200701T000000.000Z.zip.part"));
        List<String> others = List.of("dandori-00000000-20200101T000000.000Z.zip", own + "mine.zip", "notes.txt");
        for (String name : others) {
            Files.createFile(into.resolve(name));
        }

        BackupStatus status = schedule(into, 3600);

        assertThat(status.sameDisk()).isTrue();
        assertThat(Files.getPosixFilePermissions(Path.of(status.newest()))).hasSize(2);
        List<String> expected = new ArrayList<>(others);
        expected.add(Path.of(status.newest()).getFileName().toString());
        Stream.of("30T18", "30T06", "29T18", "29T06", "28T18", "27T18", "26T18", "25T18", "21T18")
                .forEach(time -> expected.add(own + "202006" + time + "0000.000Z.zip"));
        assertThat(into.toFile().list()).containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void aFolderThatCannotBeUsedIsRefusedAndChangesNothing() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        assertThat(refused(Code.BAD_INPUT, () -> schedule(file.resolve("below"), 60)))
                .hasMessageContaining(file.toString());
        refused(Code.BAD_INPUT, () -> schedule(bench.home.local("manager").resolve("data/backups"), 60));
        refused(Code.BAD_INPUT, () -> bench.admin.call(new ScheduleBackups(null, 60.0)));
        assertThat(bench.admin.call(new SuccessionRequest.GetBackups())).isEqualTo(BackupStatus.NONE);
    }

    @Test
    void aFolderRestoresItsNewestSoundBackupAndTheOldManagerThenGivesWay() throws IOException {
        Path into = folder.resolve("backups");
        bench.addUser("ana");
        String sound = schedule(into, 3600).newest();
        Files.writeString(Path.of(schedule(into, 3600).newest()), "damaged");
        bench.close();

        Home elsewhere = Home.at(folder.resolve("new"), "there");
        Restoration.Restored restored = restore(elsewhere, into);
        assertThat(restored.archive()).hasToString(sound);
        assertThat(restored.passedOver()).hasSize(1);
        assertThat(restored.users()).isEqualTo(2);
        try (Bench successor = new Bench(elsewhere, "")) {
            assertThat(successor.admin.call(new SuccessionRequest.GetBackups()).every())
                    .isEqualTo(3600);
        }

        try (Manager old = Manager.start(ManagerOptions.of(bench.home, Services.all()))) {
            assertThat(old.forwarding().orElseThrow().successor().host()).isEqualTo("there");
        }
        // That can be taken back, from the folder that it has kept.
        restore(bench.home, bench.home.local("manager"));
        bench.start("");
        assertThat(bench.manager.whyHeld()).isEmpty();
    }

    @Test
    void nobodyUnseatsAManagerWithATermOfTheirOwnMaking() throws IOException {
        bench.admin.call(new ManagerRequest.Listen("127.0.0.1:0"));
        Credential ana = bench.addUser("ana");
        ManagerTerm invented = new ManagerTerm(Long.MAX_VALUE, 0, "mine", ana.endpoint(), "proof");
        assertThatThrownBy(() -> bench.connect(ana.knowing(invented))).hasMessageContaining("has been replaced");
        assertThat(bench.manager.forwarding()).isEmpty();
        assertThat(bench.connect(ana).welcome().user()).isEqualTo("ana");
    }

    @Test
    @Tag("system")
    void aFailureIsShownThroughARestartUntilItIsMended() throws IOException {
        Path into = folder.resolve("backups");
        schedule(into, 1);
        Files.move(into, folder.resolve("unmounted"));
        await().atMost(Duration.ofMinutes(2)).until(() -> !notices().isEmpty());
        bench.restart();
        assertThat(notices())
                .singleElement()
                .asString()
                .contains("backups to " + into + " are failing", "does not exist");

        Files.move(folder.resolve("unmounted"), into);
        await().atMost(Duration.ofMinutes(2)).until(() -> notices().isEmpty());
        assertThat(bench.admin.call(new Audit.ListAudit("", "", "", 0, 0, 0, 0)).entries())
                .extracting(Audit.Entry::action)
                .contains("schedule backups", "backup failed", "backup");
    }
}
