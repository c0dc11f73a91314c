package org.dandori.agent;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.dandori.agent.cgroup.CgroupFolder;
import org.dandori.agent.cgroup.CpuWeights;
import org.dandori.agent.container.Containers;
import org.dandori.agent.doctor.Doctor;
import org.dandori.agent.extension.Extension;
import org.dandori.agent.gpu.GpuWatch;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.logs.LogStore;
import org.dandori.agent.machine.Machine;
import org.dandori.agent.owner.OwnerWatch;
import org.dandori.agent.process.Launcher;
import org.dandori.agent.process.SystemPrograms;
import org.dandori.agent.run.AcceptRule;
import org.dandori.agent.run.RunResources;
import org.dandori.agent.saving.Criu;
import org.dandori.agent.systemd.AgentSlice;
import org.dandori.agent.systemd.HeadStart;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.json.Ability;
import org.dandori.internal.protocol.node.Accept;
import org.dandori.internal.protocol.node.Inventory;
import org.dandori.internal.wire.Versions;
import org.jspecify.annotations.Nullable;

/**
 * The machine, measured and made ready for tasks.
 *
 * @param work holds the folders that tasks must be able to reach
 */
record PreparedMachine(
        Home home,
        Path work,
        Machine machine,
        Inventory inventory,
        OwnerWatch.Owner owner,
        RunResources facilities,
        OrphanedRuns leftovers) {
    private static final int OPEN_TO_PASS = 0711;

    /** @param id tells this agent's processes, cgroups and folders from those of any other */
    record Label(String id) {}

    /** @param handed null unless this build takes over from another, whose tasks go on */
    static PreparedMachine open(AgentOptions options, Path state, @Nullable Notes handed)
            throws IOException, InterruptedException {
        Offer offer = options.identity().offer();
        Path labelFile = state.resolve("label.json");
        Label label = PrivateFiles.read(labelFile, Label.class).orElse(null);
        if (label == null) {
            label = new Label(UUID.randomUUID().toString().substring(24));
            PrivateFiles.write(labelFile, label);
        }
        boolean own = options.local() && offer.accept() == Accept.INVITER;
        OwnerWatch.Owner owner =
                offer.dedicated() ? OwnerWatch.Owner.NONE : own ? OwnerWatch.Owner.SUBMITTER : OwnerWatch.Owner.PERSON;
        int niceness = switch (owner) {
            case PERSON -> CpuWeights.OWNED_NICENESS;
            case SUBMITTER -> 10;
            case NONE -> 0;
        };

        if (!options.local() && handed == null) {
            AgentSlice.enter(owner == OwnerWatch.Owner.PERSON);
        }
        Machine machine = new Machine();
        int cpus = offer.cpus() > 0 ? offer.cpus() : machine.cpus();
        Launcher launcher = Launcher.forThisMachine(label.id(), niceness, cpus);
        List<Extension> extensions = new CopyOnWriteArrayList<>();
        if (!options.local() && owner == OwnerWatch.Owner.PERSON) {
            HeadStart.begin(CgroupFolder.own()).ifPresent(extensions::add);
        }
        String markPrefix = label.id() + "-";
        OrphanedRuns leftovers = new OrphanedRuns(state.resolve("trees"), launcher, markPrefix, handed);
        GpuWatch gpus = new GpuWatch(options.environment(), options.log());
        if (handed != null) {
            gpus.takeOver(handed);
        }
        gpus.look(0);
        Criu criu = Criu.find()
                .filter(offer.accept() == Accept.ACCOUNTS ? Criu::worksForOtherAccounts : Criu::works)
                .orElse(null);
        Inventory inventory = new Inventory(
                        options.home().host(),
                        Machine.arch(),
                        Machine.os(),
                        cpus,
                        offer.memory() > 0 ? offer.memory() : machine.memory(),
                        0,
                        offer.speed() > 0 ? offer.speed() : machine.speed(cpus, speedFile(options.home())),
                        offer.group(),
                        offer.labels(),
                        offer.accept(),
                        offer.dedicated(),
                        options.local(),
                        criu != null,
                        launcher.enforcement().description(),
                        Machine.addresses(),
                        Versions.PRODUCT,
                        Ability.OF_THIS_BUILD,
                        List.of(),
                        "",
                        null)
                .withGpus(gpus.report());

        // Under other accounts, tasks cannot enter the agent's home.
        Path work = offer.accept() == Accept.ACCOUNTS
                ? passable(Path.of("/var/tmp", "dandori-agent-" + label.id()))
                : state;
        if (offer.accept() == Accept.ACCOUNTS && handed == null) {
            // Users can rearrange these folders meanwhile, and rm is not led astray by that.
            SystemPrograms.output(
                    "rm",
                    "-rf",
                    "--one-file-system",
                    work.resolve("checkpoints").toString());
        }
        Containers containers = new Containers(
                launcher,
                markPrefix,
                state,
                folder(work, "images", offer.accept()),
                options.environment(),
                offer.accept() == Accept.ACCOUNTS,
                options.log());
        RunResources facilities = new RunResources(
                options.identity().name(),
                markPrefix,
                state,
                folder(work, "checkpoints", offer.accept()),
                launcher,
                new AcceptRule(offer.accept()),
                new LogStore(state.resolve("logs")),
                extensions,
                criu,
                gpus,
                containers,
                !own,
                offer.logLimit() > 0 ? offer.logLimit() : Offer.USUAL_LOG_LIMIT,
                options.grace());
        return new PreparedMachine(options.home(), work, machine, inventory, owner, facilities, leftovers);
    }

    Doctor doctor() {
        return new Doctor(
                machine,
                owner,
                facilities.launcher().enforcement(),
                facilities.gpus()::report,
                facilities.containers(),
                inventory.snapshots(),
                inventory.accept() == Accept.ACCOUNTS,
                List.of(facilities.state(), work));
    }

    static Path speedFile(Home home) {
        return home.local().resolve("speed.json");
    }

    /** Leaves nothing empty behind outside the agent's home. */
    void tidy() {
        File[] folders = inventory.accept() == Accept.ACCOUNTS ? work.toFile().listFiles() : null;
        if (folders != null) {
            Stream.of(folders).forEach(File::delete);
            work.toFile().delete();
        }
    }

    Path folder(String name) throws IOException {
        return folder(work, name, inventory.accept());
    }

    private static Path folder(Path work, String name, Accept accept) throws IOException {
        return accept == Accept.ACCOUNTS ? passable(work.resolve(name)) : PrivateFiles.folder(work.resolve(name));
    }

    private static Path passable(Path folder) throws IOException {
        PrivateFiles.folder(folder);
        if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                || !Files.getAttribute(folder, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                        .equals(0)) {
            throw new IOException(folder + " is not a folder of root's; remove it");
        }
        return Files.setAttribute(folder, "unix:mode", OPEN_TO_PASS);
    }
}
