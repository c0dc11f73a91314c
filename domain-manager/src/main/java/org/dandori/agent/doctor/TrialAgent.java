package org.dandori.agent.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.dandori.agent.cgroup.CpuWeights;
import org.dandori.agent.cgroup.Enforcement;
import org.dandori.agent.cgroup.Obstacle;
import org.dandori.agent.container.Containers;
import org.dandori.agent.gpu.GpuWatch;
import org.dandori.agent.machine.Machine;
import org.dandori.agent.owner.OwnerWatch;
import org.dandori.agent.process.Launcher;
import org.dandori.agent.saving.Criu;
import org.dandori.agent.systemd.Login;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.json.Json;

/**
 * Prints the examination of a machine where no agent runs, as JSON. It takes the steps that an agent would, which change
 * its cgroup, and so it is a process of its own.
 */
public final class TrialAgent {
    private TrialAgent() {}

    /** @param arguments the folder that an agent would use */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        long pid = ProcessHandle.current().pid();
        boolean moved = Login.ofThisProcess()
                .filter(Login::isWorthLeaving)
                .filter(login -> login.moveToScope(pid, "doctor", List.of()))
                .isPresent();
        Machine machine = new Machine();
        Enforcement found;
        try (Launcher launcher = Launcher.forThisMachine("doctor-" + pid, CpuWeights.OWNED_NICENESS, machine.cpus())) {
            found = launcher.enforcement();
        }
        if (moved && found.ownerFirst().obstacle() == Obstacle.OUTSIDE_THE_SLICE) {
            // An agent would enter the slice and set its weight. Doing so here would affect the agents that are in it.
            found = new Enforcement(
                    found.freezing(),
                    found.memoryLimit(),
                    found.cpuLimit(),
                    new Enforcement.Finding("CPU weight", null));
        }
        Path logs = Files.createTempDirectory("dandori-doctor-");
        try (GpuWatch gpus = new GpuWatch(System.getenv(), line -> {});
                Launcher launcher = Launcher.forThisMachine("doctor-" + pid, 0, machine.cpus())) {
            gpus.look(0);
            boolean snapshots = Criu.find().filter(Criu::works).isPresent();
            Doctor doctor = new Doctor(
                    machine,
                    OwnerWatch.Owner.PERSON,
                    found,
                    gpus::report,
                    new Containers(launcher, "doctor" + pid + "-", logs, logs, System.getenv(), false, line -> {}),
                    snapshots,
                    false,
                    List.of(Path.of(arguments[0])));
            System.out.writeBytes(Json.bytes(doctor.examine(0)));
            System.out.flush();
        } finally {
            Disk.deleteTree(logs);
        }
    }
}
