package org.dandori.agent.owner;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.dandori.agent.machine.Machine;
import org.dandori.agent.owner.desktop.Logind;
import org.dandori.agent.owner.desktop.OwnDesktops;
import org.dandori.agent.process.SystemPrograms;
import org.dandori.internal.threads.Threads;

/**
 * Notices people at the machine, and whether they have unplugged it. Desktops and batteries can be slow to answer, so a
 * thread of its own surveys those, and {@link #look} gives what that has found last.
 */
public final class Presence implements AutoCloseable {
    private static final long SURVEY_NANOS = 1_400_000_000L;
    private static final long DISCOVERY_NANOS = 15_000_000_000L;

    /**
     * @param idleSeconds since anyone typed or moved the mouse
     * @param desktopUser whose desktop counts as in use although its input cannot be seen; or empty
     */
    public record Signs(double idleSeconds, String desktopUser, boolean onBattery) {}

    /**
     * What can be seen of the people here.
     *
     * @param devices how many keyboards and mice there are
     * @param readableDevices how many of them the agent may read
     * @param desktops the kinds of desktop that tell the agent of their input
     * @param unseen the graphical sessions of whose input it learns nothing
     */
    public record Survey(
            int devices, int readableDevices, List<String> desktops, List<Logind.Session> unseen, boolean onBattery) {}

    private final Machine machine;
    private final boolean people;
    private final Terminals terminals;
    private final InputDevices devices = new InputDevices(Path.of("/dev/input"), Path.of("/sys/class/input"));
    private final OwnDesktops desktops = new OwnDesktops();
    private final Logind logind =
            new Logind(Logind.SESSIONS, words -> SystemPrograms.output(Duration.ofSeconds(5), words));
    private final Semaphore requests = new Semaphore(0);
    private long requested = System.nanoTime() - SURVEY_NANOS;
    private long discovered = System.nanoTime() - DISCOVERY_NANOS;
    private volatile Survey latest = new Survey(0, 0, List.of(), List.of(), false);
    private volatile long desktopUsedMillis;
    private volatile boolean closed;

    /** @param people false where only the battery matters */
    public Presence(Machine machine, boolean people) {
        this.machine = machine;
        this.people = people;
        terminals = new Terminals(
                () -> machine.system().getOperatingSystem().getSessions(),
                Path.of("/dev"),
                PeoplesProcesses::terminals);
    }

    public void start(Consumer<String> log) {
        Threads.start("agent-presence", () -> {
            for (requests.acquireUninterruptibly(); !closed; requests.acquireUninterruptibly()) {
                requests.drainPermits();
                try {
                    latest = people ? survey() : new Survey(0, 0, List.of(), List.of(), Battery.isInUse(machine));
                } catch (RuntimeException failed) {
                    log.accept("a look for the owner failed: " + failed);
                }
            }
            desktops.close();
        });
    }

    /** Never blocks. Surveys are made only while someone looks, so an idle agent stays quiet. */
    public Signs look() {
        if (System.nanoTime() - requested >= SURVEY_NANOS) {
            requested = System.nanoTime();
            requests.release();
        }
        Survey survey = latest;
        long used = people
                ? Math.max(terminals.lastInputMillis(), Math.max(devices.lastInputMillis(), desktopUsedMillis))
                : 0;
        return new Signs(Math.abs(System.currentTimeMillis() - used) / 1000.0, desktopUser(survey), survey.onBattery());
    }

    /** Surveys a machine once, on the caller's thread. */
    public static Survey surveyOf(Machine machine) {
        try (Presence presence = new Presence(machine, true);
                OwnDesktops unused = presence.desktops) {
            // Then the devices are counted, and no thread stays to watch them.
            presence.devices.close();
            return presence.survey();
        }
    }

    private Survey survey() {
        InputDevices.Count count = devices.discover();
        if (System.nanoTime() - discovered >= DISCOVERY_NANOS) {
            discovered = System.nanoTime();
            desktops.discover(PeoplesProcesses.onDesktops());
        }
        long idleMillis = desktops.idleMillis();
        List<String> answering = desktops.names();
        String own = answering.isEmpty() ? "" : System.getProperty("user.name");
        List<Logind.Session> unseen = logind.sessions(System.nanoTime() / 1000).stream()
                .filter(session -> !session.account().equals(own) && (session.remote() || !count.seesAll()))
                .toList();
        Survey survey = new Survey(count.present(), count.readable(), answering, unseen, Battery.isInUse(machine));
        long now = System.currentTimeMillis();
        desktopUsedMillis =
                desktopUser(survey).isEmpty() ? Math.max(Math.min(now, desktopUsedMillis), now - idleMillis) : now;
        return survey;
    }

    private static String desktopUser(Survey survey) {
        return survey.unseen().stream()
                .filter(Logind.Session::inUse)
                .map(Logind.Session::account)
                .findFirst()
                .orElse("");
    }

    public boolean isLoggedIn(String account) {
        return terminals.isLoggedIn(account);
    }

    @Override
    public void close() {
        closed = true;
        requests.release();
        devices.close();
    }
}
