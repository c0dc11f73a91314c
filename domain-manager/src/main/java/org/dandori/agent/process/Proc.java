package org.dandori.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/** Reads and writes the kernel's small files. A process may vanish at any moment, so absence is no error. */
public final class Proc {
    private static final boolean LISTS_CHILDREN = new File("/proc/thread-self/children").exists();
    private static final String BOOT = read("/proc/sys/kernel/random/boot_id").strip();
    private static final double TICKS_A_SECOND = 100;

    private Proc() {}

    /**
     * @param terminal the device number of its controlling terminal; 0 for none
     * @param started clock ticks from boot to its start, which tell it from a later process of the same pid
     * @param cpuSeconds its own and {@code reapedSeconds}
     * @param reapedSeconds those of the children it has waited for
     */
    public record Status(
            int pid,
            boolean zombie,
            int parent,
            int session,
            long terminal,
            long started,
            double cpuSeconds,
            double reapedSeconds,
            long residentPages) {}

    public static @Nullable Status status(int pid) {
        String line = read("/proc/" + pid + "/stat");
        List<String> fields = words(line.substring(line.lastIndexOf(')') + 1));
        if (fields.size() < 22) {
            return null;
        }
        long own = Long.parseLong(fields.get(11)) + Long.parseLong(fields.get(12));
        long reaped = Long.parseLong(fields.get(13)) + Long.parseLong(fields.get(14));
        // A process whose first thread has exited shows as a zombie while its other threads run.
        boolean zombie = "ZX".contains(fields.get(0)) && Integer.parseInt(fields.get(17)) <= 1;
        return new Status(
                pid,
                zombie,
                Integer.parseInt(fields.get(1)),
                Integer.parseInt(fields.get(3)),
                Long.parseLong(fields.get(4)),
                Long.parseLong(fields.get(19)),
                (own + reaped) / TICKS_A_SECOND,
                reaped / TICKS_A_SECOND,
                Long.parseLong(fields.get(21)));
    }

    static String identity(int pid) {
        Status status = status(pid);
        return status == null ? "" : pid + " " + status.started() + " " + BOOT;
    }

    static boolean isNested(int pid) {
        return read("/proc/" + pid + "/status")
                .lines()
                .anyMatch(line -> line.startsWith("NSpid:") && words(line).size() > 2);
    }

    static boolean ignores(int pid, Signal signal) {
        return signals(pid, "SigIgn:").testBit(signal.number - 1);
    }

    /** A bit for each, from signal 1. One that has killed the process stays until the process is reaped. */
    static long pendingSignals(int pid) {
        return signals(pid, "ShdPnd:").longValue();
    }

    private static BigInteger signals(int pid, String field) {
        List<String> words = words(read("/proc/" + pid + "/status"));
        int index = words.indexOf(field);
        return index < 0 ? BigInteger.ZERO : new BigInteger(words.get(index + 1), 16);
    }

    /** The name of the file that it runs; empty if that cannot be seen. */
    static String program(int pid) {
        try {
            return String.valueOf(
                    Files.readSymbolicLink(Path.of("/proc/" + pid + "/exe")).getFileName());
        } catch (IOException hidden) {
            return "";
        }
    }

    static boolean listsChildren() {
        return LISTS_CHILDREN;
    }

    static List<Integer> children(int pid) {
        List<Integer> children = new ArrayList<>();
        if (LISTS_CHILDREN) {
            for (int thread : numbered("/proc/" + pid + "/task")) {
                children.addAll(numbers(read("/proc/" + pid + "/task/" + thread + "/children")));
            }
        } else {
            ProcessHandle.of(pid)
                    .ifPresent(parent -> parent.children().forEach(child -> children.add((int) child.pid())));
        }
        return children;
    }

    /** The process's {@link Launch#MARK}, or the empty text. */
    static String mark(int pid) {
        return variable(pid, Launch.MARK);
    }

    /** As it was when the process started; empty if it was not set. */
    public static String variable(int pid, String name) {
        String variables = "\0" + read("/proc/" + pid + "/environ") + "\0";
        String key = "\0" + name + "=";
        int start = variables.indexOf(key);
        return start < 0 ? "" : variables.substring(start + key.length(), variables.indexOf('\0', start + 1));
    }

    /** The entries of a folder whose names are numbers. */
    public static List<Integer> numbered(String folder) {
        List<Integer> numbers = new ArrayList<>();
        String[] names = new File(folder).list();
        for (String name : names == null ? new String[0] : names) {
            if (Character.isDigit(name.charAt(0))) {
                numbers.add(Integer.valueOf(name));
            }
        }
        return numbers;
    }

    static List<Integer> numbers(String text) {
        return words(text).stream().map(Integer::valueOf).toList();
    }

    public static List<String> words(String text) {
        List<String> words = new ArrayList<>();
        for (StringTokenizer tokens = new StringTokenizer(text); tokens.hasMoreTokens(); ) {
            words.add(tokens.nextToken());
        }
        return words;
    }

    /** The number after a word in a file of such pairs, or 0. */
    static long field(String file, String name) {
        List<String> words = words(read(file));
        int index = words.indexOf(name);
        return index < 0 ? 0 : Long.parseLong(words.get(index + 1));
    }

    public static String read(String file) {
        try (FileInputStream in = new FileInputStream(file)) {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }

    static boolean write(String file, Object value) {
        try (FileOutputStream out = new FileOutputStream(file)) {
            out.write(value.toString().getBytes(ISO_8859_1));
            return true;
        } catch (IOException refused) {
            return false;
        }
    }
}
