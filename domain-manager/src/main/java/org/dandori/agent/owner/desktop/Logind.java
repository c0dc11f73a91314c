package org.dandori.agent.owner.desktop;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The graphical sessions of all accounts, as systemd's login service knows them. It has no times of input, only whether
 * a desktop has called itself idle, which it does after some minutes, or locked.
 */
public final class Logind {
    /** Has a file for each session, and is missing where there is no logind. */
    public static final Path SESSIONS = Path.of("/run/systemd/sessions");

    /** Some desktops never report. One that has been silent for longer than a working day is taken for such a one. */
    private static final Duration LONGEST_SILENCE = Duration.ofHours(12);

    private static final Set<String> GRAPHICAL = Set.of("x11", "wayland", "mir");
    private static final String PROPERTIES =
            "Id Name Type Class Active State Remote IdleHint LockedHint IdleSinceHintMonotonic TimestampMonotonic";

    /** @param inUse in the foreground, and neither idle nor locked */
    public record Session(String account, boolean remote, boolean inUse) {}

    private final Path folder;
    private final Function<List<String>, Optional<String>> programs;

    /** By session: when it was last seen out of use. */
    private final Map<String, Long> lastUnused = new HashMap<>();

    private List<String> graphical = List.of();
    private long listedAt;

    /** @param programs runs a command, and gives what it printed if it succeeded */
    public Logind(Path folder, Function<List<String>, Optional<String>> programs) {
        this.folder = folder;
        this.programs = programs;
    }

    /**
     * Starts no program while nobody has a desktop and nobody logs in or out.
     *
     * @param nowMicros on Linux's monotonic clock, which is that of {@link System#nanoTime}
     */
    public List<Session> sessions(long nowMicros) {
        long changedAt = folder.toFile().lastModified();
        List<String> ids = changedAt == listedAt ? graphical : list();
        Optional<String> shown = ids.isEmpty() ? Optional.of("") : show(ids);
        // The question fails if one of the sessions has just ended.
        listedAt = shown.isPresent() ? changedAt : -1;
        List<Session> sessions = new ArrayList<>();
        graphical = new ArrayList<>();
        for (String block : shown.orElse("").split("\n\n", -1)) {
            Map<String, String> session = Assignments.read(block, '\n');
            // The login screen is a session too, of the class "greeter", and is never idle.
            if (GRAPHICAL.contains(session.getOrDefault("Type", ""))
                    && session.getOrDefault("Class", "").startsWith("user")) {
                graphical.add(session.getOrDefault("Id", ""));
                sessions.add(new Session(
                        session.getOrDefault("Name", ""), is(session, "Remote"), isInUse(session, nowMicros)));
            }
        }
        lastUnused.keySet().retainAll(ids);
        return sessions;
    }

    private boolean isInUse(Map<String, String> session, long nowMicros) {
        String id = session.getOrDefault("Id", "");
        if (!is(session, "Active")
                || is(session, "IdleHint")
                || is(session, "LockedHint")
                || "closing".equals(session.get("State"))) {
            lastUnused.put(id, nowMicros);
            return false;
        }
        long reported = Math.max(time(session, "TimestampMonotonic"), time(session, "IdleSinceHintMonotonic"));
        return nowMicros - Math.max(reported, lastUnused.getOrDefault(id, 0L)) < LONGEST_SILENCE.toNanos() / 1000;
    }

    private List<String> list() {
        return programs.apply(List.of("loginctl", "list-sessions", "--no-legend")).stream()
                .flatMap(String::lines)
                .filter(line -> !line.isBlank())
                .map(line -> line.strip().split("\\s", 2)[0])
                .toList();
    }

    private Optional<String> show(List<String> ids) {
        List<String> words = new ArrayList<>(List.of("loginctl", "show-session"));
        Stream.of(PROPERTIES.split(" ")).forEach(name -> words.add("--property=" + name));
        words.addAll(ids);
        return programs.apply(words);
    }

    private static boolean is(Map<String, String> session, String property) {
        return "yes".equals(session.get(property));
    }

    private static long time(Map<String, String> session, String property) {
        String value = session.getOrDefault(property, "");
        return value.matches("[0-9]{1,18}") ? Long.parseLong(value) : 0;
    }
}
