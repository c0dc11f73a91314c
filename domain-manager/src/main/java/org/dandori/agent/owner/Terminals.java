package org.dandori.agent.owner;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import oshi.software.os.OSSession;

/**
 * Typing at terminals, which the kernel notes as their time of access. Newer systems keep no login records, so besides
 * the terminals that those name, each one counts that controls a person's session.
 */
final class Terminals {

    private static final long LONGEST_LOGIN_MILLIS = 60_000;
    private static final Pattern CONSOLE = Pattern.compile("tty[1-9][0-9]?|ttyS[0-3]|hvc0");
    private static final Pattern PSEUDO_TERMINAL = Pattern.compile("[0-9]+");

    private final Supplier<List<OSSession>> logins;
    private final Path devices;
    private final Supplier<Set<Long>> peoples;
    private final Duration listsKept;
    private List<OSSession> sessions = List.of();
    private List<Path> consoles = List.of();
    private long listed;
    private Map<Path, Long> accessed = new HashMap<>();
    private long typedMillis;

    /**
     * @param devices {@code /dev}
     * @param peoples the device numbers of the terminals that no task has opened; costly
     */
    Terminals(Supplier<List<OSSession>> logins, Path devices, Supplier<Set<Long>> peoples) {
        this(logins, devices, peoples, Duration.ofSeconds(10));
    }

    Terminals(Supplier<List<OSSession>> logins, Path devices, Supplier<Set<Long>> peoples, Duration listsKept) {
        this.listsKept = listsKept;
        listed = System.nanoTime() - listsKept.toNanos();
        this.logins = logins;
        this.devices = devices;
        this.peoples = peoples;
    }

    /** When anyone last typed, in milliseconds since 1970; 0 for never. */
    long lastInputMillis() {
        long latest = 0;
        for (OSSession session : sessions()) {
            latest = Math.max(latest, accessMillis(devices.resolve(session.getTerminalDevice())));
        }
        List<Path> terminals = new ArrayList<>(consoles);
        terminals.addAll(list(devices.resolve("pts"), PSEUDO_TERMINAL));
        Map<Path, Long> now = new HashMap<>();
        terminals.forEach(terminal -> now.put(terminal, accessMillis(terminal)));
        terminals.removeIf(terminal -> accessed.getOrDefault(terminal, 0L).equals(now.get(terminal)));
        accessed = now;
        if (!terminals.isEmpty()) {
            Set<Long> known = peoples.get();
            // A time that lies ahead was noted before the clock was set back.
            typedMillis = terminals.stream()
                    .filter(terminal -> isPersons(terminal, known))
                    .mapToLong(Terminals::accessMillis)
                    .reduce(typedMillis > System.currentTimeMillis() ? 0 : typedMillis, Math::max);
        }
        return Math.max(latest, typedMillis);
    }

    boolean isLoggedIn(String account) {
        return sessions().stream().anyMatch(session -> session.getUserName().equals(account));
    }

    private static boolean isPersons(Path terminal, Set<Long> known) {
        try {
            return known.contains((Long) Files.getAttribute(terminal, "unix:rdev"))
                    || (PeoplesProcesses.othersAreHidden() && !PeoplesProcesses.isOwn(terminal));
        } catch (IOException closed) {
            return false;
        }
    }

    private List<OSSession> sessions() {
        if (System.nanoTime() - listed >= listsKept.toNanos()) {
            listed = System.nanoTime();
            sessions = logins.get();
            consoles = list(devices, CONSOLE);
            // A login's terminal appears before any session has it, so a recent access that did not count is judged
            // again.
            long recent = Math.max(typedMillis, System.currentTimeMillis() - LONGEST_LOGIN_MILLIS);
            accessed.values().removeIf(millis -> millis > recent);
        }
        return sessions;
    }

    private static List<Path> list(Path folder, Pattern names) {
        File[] found =
                folder.toFile().listFiles((parent, name) -> names.matcher(name).matches());
        return found == null
                ? List.of()
                : List.of(found).stream().map(File::toPath).toList();
    }

    private static long accessMillis(Path terminal) {
        try {
            BasicFileAttributes seen = Files.readAttributes(terminal, BasicFileAttributes.class);
            return seen.isDirectory() ? 0 : seen.lastAccessTime().toMillis();
        } catch (IOException notATerminal) {
            // A graphical login has a display's name in its record.
            return 0;
        }
    }
}
