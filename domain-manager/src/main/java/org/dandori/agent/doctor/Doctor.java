package org.dandori.agent.doctor;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.dandori.agent.cgroup.Enforcement;
import org.dandori.agent.container.Containers;
import org.dandori.agent.machine.Machine;
import org.dandori.agent.owner.OwnerWatch;
import org.dandori.agent.owner.Presence;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.agent.process.SystemPrograms;
import org.dandori.agent.saving.Criu;
import org.dandori.agent.systemd.Login;
import org.dandori.internal.gpu.GpuReport;
import org.dandori.internal.protocol.doctor.Check;
import org.dandori.internal.protocol.doctor.Examination;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Sizes;

/**
 * Says what an agent can enforce and see on its machine. Cgroups and snapshots are reported as the agent's start found
 * them, since that is what its tasks get. The rest is looked at afresh.
 *
 * @param accounts whether tasks run under their users' accounts
 * @param folders where the agent keeps logs, files and private folders
 */
public record Doctor(
        Machine machine,
        OwnerWatch.Owner owner,
        Enforcement enforcement,
        Supplier<GpuReport> gpus,
        Containers containers,
        boolean snapshots,
        boolean accounts,
        List<Path> folders) {
    static final String AS_ROOT = "dandori node add --sudo HOST";

    private static final long LITTLE_ROOM = 1L << 30;
    private static final double LARGEST_CLOCK_ERROR = 10;

    /** @param clockAhead seconds by which this machine's clock is ahead of the manager's */
    public Examination examine(double clockAhead) {
        List<Check> checks = new ArrayList<>(ProtectionChecks.cgroups(enforcement));
        checks.addAll(ProtectionChecks.owner(owner, enforcement, () -> Presence.surveyOf(machine)));
        checks.addAll(List.of(lingering(), gpus(gpus.get()), criu()));
        checks.addAll(containers.examine(gpus.get()));
        checks.add(clock(clockAhead));
        folders.stream().distinct().map(Doctor::disk).forEach(checks::add);
        return new Examination(checks);
    }

    private static Check lingering() {
        String account = System.getProperty("user.name");
        return Login.thisProcessEndsAtLogout()
                ? Check.warning(
                        "lingering",
                        "the agent and its tasks end when " + account + " logs out",
                        "sudo loginctl enable-linger " + account + ", and restart the agent")
                : Check.ok("lingering", "logging out does not end the agent");
    }

    static Check gpus(GpuReport report) {
        if (!report.problem().isEmpty()) {
            return Check.warning(
                    "gpus",
                    report.problem(),
                    "reboot if the driver was updated, or else install it again; the agent keeps looking");
        }
        String models = report.devices().stream()
                .collect(Collectors.groupingBy(
                        device -> device.model().isEmpty() ? "GPU" : device.model(),
                        TreeMap::new,
                        Collectors.counting()))
                .entrySet()
                .stream()
                .map(model -> model.getValue() + " x " + model.getKey())
                .collect(Collectors.joining(", "));
        return Check.ok("gpus", models.isEmpty() ? "none found" : models);
    }

    private Check criu() {
        String lack = "; 'migrate: snapshot' acts as 'restart' here";
        if (snapshots) {
            return Check.ok("snapshots", "CRIU passes its check");
        }
        if (!Machine.os().equals("linux")) {
            return Check.note("snapshots", "they need Linux" + lack, "");
        }
        if (!System.getProperty("user.name").equals("root")) {
            return Check.note("snapshots", "the agent is not run by root" + lack, AS_ROOT);
        }
        if (ProgramSearch.helper("criu") == null) {
            return Check.note(
                    "snapshots", "CRIU is not installed" + lack, "sudo apt install criu, and restart the agent");
        }
        Optional<Criu> criu = Criu.find().filter(Criu::works);
        if (criu.isEmpty()) {
            return Check.warning("snapshots", "CRIU does not work" + lack, "'sudo criu check' says why");
        }
        return accounts && !criu.get().worksForOtherAccounts()
                ? Check.warning(
                        "snapshots",
                        "this CRIU cannot work under users' accounts" + lack,
                        "install CRIU 3.18 or later, on Linux 5.9 or later, and restart the agent")
                : Check.warning("snapshots", "CRIU did not work when the agent started" + lack, "restart the agent");
    }

    /** Nothing is ordered by two machines' clocks, but a node's hours go by its own, and so do the tasks' programs. */
    static Check clock(double ahead) {
        String remedy = "sudo timedatectl set-ntp true";
        String zone = "hours go by the time zone " + ZoneId.systemDefault().getId();
        if (Math.abs(ahead) > LARGEST_CLOCK_ERROR) {
            return Check.warning(
                    "clock",
                    "it is " + Durations.format(Math.rint(Math.abs(ahead))) + (ahead > 0 ? " ahead of" : " behind")
                            + " the manager's, which misleads programs such as make in a shared folder",
                    remedy + ", there and on the manager's machine");
        }
        return SystemPrograms.output("timedatectl", "show", "--property=NTPSynchronized", "--value")
                        .filter(answer -> answer.strip().equals("no"))
                        .isPresent()
                ? Check.note("clock", "no time server keeps it right; " + zone, remedy)
                : Check.ok("clock", zone);
    }

    static Check disk(Path folder) {
        Path existing = folder.toAbsolutePath();
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        String elsewhere = "set DANDORI_HOME to a folder on a local disk with room";
        try {
            FileStore store = Files.getFileStore(existing);
            String free = Sizes.format(store.getUsableSpace()) + " free at " + folder;
            if (!Files.isWritable(existing)) {
                return Check.warning("disk", existing + " cannot be written", elsewhere);
            }
            if (store.getUsableSpace() < LITTLE_ROOM) {
                return Check.warning("disk", "only " + free, "free some space there, or " + elsewhere);
            }
            return store.type().equals("tmpfs")
                    ? Check.warning("disk", free + ", but that is memory, which a reboot empties", elsewhere)
                    : Check.ok("disk", free);
        } catch (IOException unreadable) {
            return Check.warning("disk", "cannot look at " + folder + ": " + unreadable.getMessage(), elsewhere);
        }
    }
}
