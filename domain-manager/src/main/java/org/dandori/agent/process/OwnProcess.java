package org.dandori.agent.process;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Replaces the program of this process. Its id, its children and their exit statuses stay. Only on 64-bit Linux. */
public final class OwnProcess {
    private static final int F_SETFD = 2;
    private static final int FD_CLOEXEC = 1;
    private static final int STANDARD_ERROR = 2;

    private OwnProcess() {}

    /** Bound when first needed. */
    private interface Calls extends Library {
        Calls C = Native.load("c", Calls.class, Map.of(Library.OPTION_STRING_ENCODING, StandardCharsets.UTF_8.name()));

        int execv(String program, String[] argv);

        int fcntl(int descriptor, int command, Object... argument);

        int close(int descriptor);
    }

    public static boolean canBeReplaced() {
        return Platform.isLinux() && Platform.is64Bit();
    }

    /** Returns only by throwing. The new program gets the calling thread's priority, so that must not be a run's. */
    public static void replace(List<String> argv, Set<Integer> keptOpen) throws IOException {
        for (int descriptor : descriptors()) {
            if (descriptor > STANDARD_ERROR) {
                Calls.C.fcntl(descriptor, F_SETFD, keptOpen.contains(descriptor) ? 0 : FD_CLOEXEC);
            }
        }
        Calls.C.execv(argv.get(0), argv.toArray(String[]::new));
        throw new IOException("cannot run " + argv.get(0) + ": " + Libc.strerror(Native.getLastError()));
    }

    /** This process's descriptors of a file, which may be a pipe that /proc names. */
    public static List<Integer> descriptorsOf(Path file) {
        return descriptors().stream()
                .filter(descriptor -> {
                    try {
                        return Files.isSameFile(Path.of("/proc/self/fd/" + descriptor), file);
                    } catch (IOException closed) {
                        return false;
                    }
                })
                .toList();
    }

    public static List<Integer> descriptors() {
        return Proc.numbered("/proc/self/fd");
    }

    static void close(int descriptor) {
        Calls.C.close(descriptor);
    }
}
