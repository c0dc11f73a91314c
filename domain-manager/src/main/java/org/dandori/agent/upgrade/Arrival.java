package org.dandori.agent.upgrade;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.dandori.agent.handover.Notes;
import org.dandori.agent.process.OwnProcess;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.node.AgentBuild;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.jspecify.annotations.Nullable;

/**
 * A build's start in the process of an agent that has handed over to it. A new build is on trial until it has
 * registered. Meanwhile the tasks stay frozen and their exit statuses unread, so the notes remain true, and the
 * build that wrote them can take over again from the same file.
 */
public final class Arrival {
    private final Path file;
    private final HandoverFile handed;
    private final String failure;
    private final Consumer<String> log;
    private final Thread timer = Threads.create("upgrade-trial", this::limitTrial);
    private boolean onTrial;

    /**
     * @param upgrade its number
     * @param back the command of the build that wrote this
     * @param descriptors those that have stayed open
     * @param chosen for later starts, if the new build joins
     */
    record HandoverFile(
            long upgrade,
            double timeout,
            List<String> back,
            Set<Integer> descriptors,
            BuildFolder.@Nullable ChosenBuild chosen,
            Notes agent,
            List<Notes> runs) {}

    private Arrival(Path file, Consumer<String> log) throws IOException {
        this.file = file;
        this.log = log;
        handed = Json.read(Files.readAllBytes(file), HandoverFile.class);
        failure = System.getProperty(AgentProgram.FAILURE, "");
        onTrial = failure.isEmpty();
    }

    static Path fileIn(Path state) {
        return state.resolve("handover.json");
    }

    /** Null at an ordinary start. The time of a trial runs from here. */
    public static @Nullable Arrival ofThisProcess(Path state, Consumer<String> log) throws IOException {
        if (System.getProperty(AgentProgram.HANDOVER) == null) {
            return null;
        }
        Arrival arrival = new Arrival(fileIn(state), log);
        arrival.timer.start();
        return arrival;
    }

    /** At an ordinary start. The file has tasks' variables in it. */
    public static void removeStale(Path state) throws IOException {
        Files.deleteIfExists(fileIn(state));
    }

    public Notes agent() {
        return handed.agent();
    }

    public List<Notes> runs() {
        return handed.runs();
    }

    AgentBuild describe(String id) {
        return new AgentBuild(id, true, failure.isEmpty() ? 0 : handed.upgrade(), failure);
    }

    private void limitTrial() {
        try {
            Thread.sleep((long) (1000 * handed.timeout()));
            rollBack("did not join within " + Durations.format(handed.timeout()));
        } catch (InterruptedException over) {
            // It has joined, or is leaving.
        }
    }

    /**
     * Does not return while the build is on trial.
     *
     * @param why goes on from "the new build"
     */
    public synchronized void rollBack(String why) {
        if (!onTrial) {
            return;
        }
        String reason = Printable.shorten(Printable.line("the new build " + why), 400);
        log.accept(reason + "; going back to the last one");
        List<String> command = new ArrayList<>(handed.back());
        command.add(1, "-D" + AgentProgram.FAILURE + "=" + reason);
        Set<Integer> kept = new HashSet<>(handed.descriptors());
        kept.addAll(Upgrader.lockDescriptors(file.resolveSibling("")));
        try {
            OwnProcess.replace(command, kept);
        } catch (IOException stuck) {
            log.accept("cannot go back: " + stuck.getMessage());
        }
    }

    /** Ends the trial with no verdict, as the agent is leaving. */
    public synchronized void endTrial() {
        onTrial = false;
        timer.interrupt();
    }

    synchronized void joined(BuildFolder builds) throws IOException {
        boolean passed = onTrial;
        endTrial();
        if (passed) {
            builds.choose(handed.chosen());
        }
        Files.deleteIfExists(file);
    }
}
