package org.dandori.agent.process;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A person's Unix account, which an agent run by root acts as. */
public record Account(String name, int uid, int gid, List<Integer> groups, String home) {
    private static final int NOBODY = 65_534;
    private static final int USUAL_FIRST_UID = 1000;

    /** Work that may throw one kind of checked exception. */
    @FunctionalInterface
    public interface Action<T, E extends Exception> {
        T run() throws E;
    }

    /** Why this process cannot act as other accounts, if it cannot. */
    public static Optional<String> obstacle() {
        if (!Platform.isLinux() || !Platform.is64Bit() || Libc.geteuid() != 0) {
            return Optional.of("the agent must be run by root, on 64-bit Linux");
        }
        if (ProgramSearch.helper("setpriv") == null
                || SystemPrograms.output("/usr/bin/env", "-S", "-C / true").isEmpty()) {
            return Optional.of("it needs setpriv (util-linux) and env from coreutils 8.30 or later");
        }
        return Optional.empty();
    }

    /** Asks the system's name service, so accounts from LDAP and the like are found too. */
    public static Optional<Account> named(String name) {
        String[] entry = SystemPrograms.output("getent", "passwd", "--", name)
                .orElse("")
                .strip()
                .split(":", -1);
        if (entry.length < 7 || !entry[0].equals(name)) {
            return Optional.empty();
        }
        return SystemPrograms.output("id", "-G", "--", name)
                .map(groups -> new Account(
                        name,
                        Integer.parseUnsignedInt(entry[2]),
                        Integer.parseUnsignedInt(entry[3]),
                        Proc.words(groups).stream()
                                .map(Integer::parseUnsignedInt)
                                .toList(),
                        entry[5]));
    }

    /** Whether it is root, nobody or a service's account. */
    public boolean isSystem() {
        long first = Proc.read("/etc/login.defs")
                .lines()
                .map(Proc::words)
                .filter(words -> words.size() == 2
                        && words.get(0).equals("UID_MIN")
                        && words.get(1).matches("[0-9]{1,9}"))
                .mapToLong(words -> Long.parseLong(words.get(1)))
                .findFirst()
                .orElse(USUAL_FIRST_UID);
        return uid == 0 || uid == NOBODY || Integer.toUnsignedLong(uid) < first;
    }

    /**
     * Runs an action on this thread with the account's rights to files, and no more. Other threads are not affected, so
     * the action must not hand work to them, start any, or call this again.
     */
    public <T, E extends Exception> T call(Action<T, E> action) throws E {
        try {
            become(uid, gid, groups);
            return action.run();
        } finally {
            become(0, 0, List.of());
        }
    }

    private static void become(int user, int group, List<Integer> others) {
        try (Memory list = new Memory(Integer.BYTES * (others.size() + 1L))) {
            list.write(0, others.stream().mapToInt(Integer::intValue).toArray(), 0, others.size());
            // The C library's setgroups would change every thread.
            long failed = Libc.syscall(Libc.SYS_SETGROUPS, others.size(), Pointer.nativeValue(list), 0);
            Libc.setfsgid(group);
            Libc.setfsuid(user);
            if (failed != 0 || Libc.setfsgid(-1) != group || Libc.setfsuid(-1) != user) {
                throw new IllegalStateException("cannot act as the account with uid " + user);
            }
        }
    }

    /** Makes a file or folder that the agent created the account's own. */
    public void give(Path path) throws IOException {
        Files.setAttribute(path, "unix:uid", uid, LinkOption.NOFOLLOW_LINKS);
        Files.setAttribute(path, "unix:gid", gid, LinkOption.NOFOLLOW_LINKS);
    }

    /** The words that run a further command as this account, with only these of root's capabilities. */
    public List<String> switchCommand(String... capabilities) {
        List<String> words = new ArrayList<>(List.of(
                Objects.requireNonNullElse(ProgramSearch.helper("setpriv"), "/usr/bin/setpriv"),
                "--reuid=" + Integer.toUnsignedString(uid),
                "--regid=" + Integer.toUnsignedString(gid),
                "--init-groups"));
        if (capabilities.length > 0) {
            String kept = "+" + String.join(",+", capabilities);
            words.addAll(List.of("--inh-caps=" + kept, "--ambient-caps=" + kept));
        }
        words.add("--");
        return words;
    }
}
