package org.dandori.agent.owner;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;
import org.dandori.agent.machine.DandoriCpuTime;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.Printable;
import org.jspecify.annotations.Nullable;

/**
 * {@code node pause} at the machine. A pause is an empty file whose time of modification is the pause's end, so it needs
 * no manager, outlasts the agent, and has no content to distrust.
 *
 * <p>An account other than the agent's puts its file in a folder open to all. That counts only while the account is
 * logged in here, when it could make the node yield by typing anyway; a task run under the account cannot use it.
 */
public final class Pauses {
    public static final Path MACHINE_FOLDER = Path.of("/var/tmp/dandori-pause");

    private static final Duration INDEFINITE = Duration.ofDays(3650);
    private static final int MOST_FILES = 100;

    private final Path own;
    private final @Nullable Path open;
    private final Predicate<String> loggedIn;

    /** @param open the folder open to all; null where only the agent's account may pause it */
    public Pauses(Path own, @Nullable Path open, Predicate<String> loggedIn) {
        this.own = own;
        this.open = open;
        this.loggedIn = loggedIn;
        if (open != null) {
            try {
                Files.setAttribute(Files.createDirectory(open), "unix:mode", 01777, LinkOption.NOFOLLOW_LINKS);
            } catch (IOException | UnsupportedOperationException madeAlready) {
                // Another agent made it, or this system has no such place.
            }
        }
    }

    /** @param time null for until it is resumed */
    public static void begin(Path file, @Nullable Duration time) throws IOException {
        Files.deleteIfExists(file);
        Duration length = time == null || time.compareTo(INDEFINITE) > 0 ? INDEFINITE : time;
        Files.setLastModifiedTime(
                Files.createFile(file), FileTime.from(Instant.now().plus(length)));
    }

    /** Whether, as far as this account can see, the machine runs an agent that looks in the open folder. */
    public static boolean isHeeded() {
        return DandoriCpuTime.commandLines().stream()
                .anyMatch(words -> words.contains("agent") && !words.contains("--dedicated"));
    }

    /** The pause in force, in words; empty if there is none. */
    public String current() {
        File ownFile = own.toFile();
        if (ownFile.lastModified() > System.currentTimeMillis()) {
            return describe("", ownFile.lastModified());
        }
        File[] files = open == null ? null : open.toFile().listFiles();
        for (int index = 0; files != null && index < Math.min(files.length, MOST_FILES); index++) {
            try {
                Path file = files[index].toPath();
                PosixFileAttributes seen =
                        Files.readAttributes(file, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
                long until = seen.lastModifiedTime().toMillis();
                String account = seen.owner().getName();
                if (seen.isRegularFile()
                        && until > System.currentTimeMillis()
                        && (account.equals("root") || loggedIn.test(account) || hasSeat(file))) {
                    return describe(" by " + Printable.line(account), until);
                }
            } catch (IOException resumed) {
                // It was removed meanwhile.
            }
        }
        return "";
    }

    /** systemd keeps this folder while the account is logged in, also where there are no login records. */
    private static boolean hasSeat(Path file) throws IOException {
        return new File("/run/user/" + Files.getAttribute(file, "unix:uid", LinkOption.NOFOLLOW_LINKS)).exists();
    }

    private static String describe(String who, long untilMillis) {
        long left = untilMillis - System.currentTimeMillis();
        return "paused at the machine" + who
                + (left > INDEFINITE.toMillis() / 2
                        ? " until 'dandori node resume' there"
                        : " for another " + Durations.format(Math.ceil(left / 1000.0)));
    }
}
