package org.dandori.agent.owner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.dandori.agent.process.Proc;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import oshi.software.os.OSSession;

class SignsTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text + "\n");
    }

    private static void access(Path file, long millis) throws IOException {
        Files.setAttribute(file, "lastAccessTime", FileTime.fromMillis(millis));
    }

    @Test
    void inputAtALoginsTerminalIsActivity() throws IOException {
        Path terminal = write("ttys002", "");
        Terminals terminals = new Terminals(
                () -> List.of(new OSSession("ann", "ttys002", 0, ""), new OSSession("bob", ":0", 0, "")),
                folder,
                Set::of);
        access(terminal, 5000);
        assertThat(terminals.lastInputMillis()).isEqualTo(5000);
        access(terminal, 9000);
        assertThat(terminals.lastInputMillis()).isEqualTo(9000);
    }

    @Test
    void aLoginCountsAlthoughItsTerminalAppearsBeforeItsSession() throws IOException {
        Path terminal = write("pts/0", "");
        long opened = System.currentTimeMillis() / 1000 * 1000;
        access(terminal, opened);
        Set<Long> peoples = new HashSet<>();
        Terminals terminals = new Terminals(List::of, folder, () -> peoples, Duration.ZERO);
        assertThat(terminals.lastInputMillis()).isZero();
        peoples.add((Long) Files.getAttribute(terminal, "unix:rdev"));
        assertThat(terminals.lastInputMillis()).isEqualTo(opened);
    }

    @Test
    @Tag("system")
    void withoutLoginRecordsAPersonsTerminalCountsAndATasksDoesNot() throws Exception {
        String keep = "script -qc 'echo $$ $(tty) >%1$s.new; mv %1$s.new %1$s; exec cat' /dev/null";
        Process task = new ProcessBuilder("sh", "-c", keep.formatted("task"))
                .directory(folder.toFile())
                .start();
        try {
            await().until(() -> Files.exists(folder.resolve("task")));
            Path own =
                    Path.of(Proc.words(Files.readString(folder.resolve("task"))).get(1));
            Long device = (Long) Files.getAttribute(own, "unix:rdev");
            int leader = Integer.parseInt(
                    Proc.words(Files.readString(folder.resolve("task"))).get(0));
            assertThat(Proc.status(leader).terminal()).isEqualTo(device);
            assertThat(PeoplesProcesses.terminals()).doesNotContain(device);

            Files.createSymbolicLink(
                    Files.createDirectory(folder.resolve("pts")).resolve("0"), own);
            Terminals ofTask = new Terminals(List::of, folder, PeoplesProcesses::terminals);
            Terminals ofPerson = new Terminals(List::of, folder, () -> Set.of(device));
            access(own, 5000);
            assertThat(ofPerson.lastInputMillis()).isEqualTo(5000);
            long before = System.currentTimeMillis() - 2000;
            task.getOutputStream().write("ls\n".getBytes(StandardCharsets.UTF_8));
            task.getOutputStream().flush();
            await().until(() -> ofPerson.lastInputMillis() > before);
            assertThat(ofTask.lastInputMillis()).isZero();
        } finally {
            task.descendants().forEach(ProcessHandle::destroyForcibly);
            task.destroyForcibly();
        }
    }

    @Test
    void devicesAreToldByTheirKeysAndNeedNoLink() throws IOException {
        String keys = "sys/%s/device/capabilities/key";
        write(keys.formatted("event0"), "10000000000000 0");
        write(keys.formatted("event1"), "0");
        write("dev/event0", "the power button");
        write("dev/event1", "an accelerometer");
        try (InputDevices devices = new InputDevices(folder.resolve("dev"), folder.resolve("sys"))) {
            assertThat(devices.discover()).isEqualTo(new InputDevices.Count(0, 0));
            write(keys.formatted("event17"), "1000000000007 ff9f207ac14057ff febeffdfffefffff fffffffffffffffe");
            write(keys.formatted("event18"), "1f0000 0 0 0 0");
            write(keys.formatted("event19"), "400 0 0 0 0 0");
            for (String device : List.of("event17", "event18", "event19")) {
                write("dev/" + device, "input");
            }
            assertThat(devices.discover()).isEqualTo(new InputDevices.Count(3, 3));
            await().until(() -> devices.lastInputMillis() > 0);
        }
    }

    @Test
    void onlyTheMachinesOwnBatteryCountsAndOnlyOffTheMains() throws IOException {
        write("hidpp_battery_0/type", "Battery");
        write("hidpp_battery_0/scope", "Device");
        write("hidpp_battery_0/status", "Discharging");
        assertThat(Battery.isInUse(folder)).isFalse();
        write("BAT0/type", "Battery");
        write("BAT0/status", "Discharging");
        write("AC/type", "Mains");
        write("AC/online", "0");
        write("ucsi-source-psy-USBC000:001/type", "USB");
        write("ucsi-source-psy-USBC000:001/online", "1");
        assertThat(Battery.isInUse(folder)).isTrue();
        write("AC/online", "1");
        assertThat(Battery.isInUse(folder)).isFalse();
        write("AC/online", "0");
        write("BAT0/status", "Not charging");
        assertThat(Battery.isInUse(folder)).isFalse();
    }
}
