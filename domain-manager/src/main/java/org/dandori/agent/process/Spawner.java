package org.dandori.agent.process;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.dandori.internal.text.Utf8;

/** One thread's calls to {@code posix_spawn} and {@code wait4}, with native memory that it uses again and again. */
final class Spawner {
    private static final short SETSIGDEF_SETSIGMASK_SETSID = 0x04 | 0x08 | 0x80;
    private static final int P_PID = 1;
    private static final int WEXITED_WNOWAIT = 0x4 | 0x1000000;

    // Offsets into the fixed block; each C structure has more room than any C library needs.
    private static final int ATTRIBUTES = 0;
    private static final int ACTIONS = 1024;
    private static final int SIGNALS = 1536;
    private static final int RESULT = 1792;
    private static final int USAGE = 1808;

    private final Memory fixed = new Memory(2048);
    private final long base = Pointer.nativeValue(fixed);
    private Memory strings = new Memory(32 * 1024);
    private ByteBuffer buffer = view(strings);

    Spawner() {
        fixed.clear();
        Libc.posix_spawnattr_init(base + ATTRIBUTES);
        Libc.posix_spawnattr_setflags(base + ATTRIBUTES, SETSIGDEF_SETSIGMASK_SETSID);
        Libc.posix_spawnattr_setsigmask(base + ATTRIBUTES, base + SIGNALS);
        fixed.setMemory(SIGNALS, 128, (byte) 0xff);
        Libc.posix_spawnattr_setsigdefault(base + ATTRIBUTES, base + SIGNALS);
        if (!Libc.Since229.PRESENT) {
            // The thread gets a working folder of its own, for its children to inherit.
            Libc.unshare(Libc.CLONE_FS);
        }
    }

    /** Starts a process in a session of its own, and returns its pid, or the error's number negated. */
    int spawn(String program, List<String> argv, Map<String, String> environment, String folder, List<Path> outputs) {
        reserve(program, argv, environment, folder, outputs);
        long arguments = Pointer.nativeValue(strings);
        int slot = 0;
        buffer.position(Long.BYTES * (argv.size() + environment.size() + 2));
        for (String word : argv) {
            buffer.putLong(Long.BYTES * slot++, put(word));
        }
        buffer.putLong(Long.BYTES * slot++, 0);
        long variables = arguments + (long) Long.BYTES * slot;
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            buffer.putLong(Long.BYTES * slot++, put(variable.getKey()));
            buffer.put(buffer.position() - 1, (byte) '=');
            put(variable.getValue());
        }
        buffer.putLong(Long.BYTES * slot, 0);

        long actions = base + ACTIONS;
        Libc.posix_spawn_file_actions_init(actions);
        try {
            // The leader of a new session gets the first terminal that it opens as its controlling one.
            boolean terminal = Pty.isAmong(outputs);
            String input = terminal ? outputs.get(0).toString() : "/dev/null";
            Libc.posix_spawn_file_actions_addopen(actions, 0, put(input), terminal ? Libc.O_RDWR : Libc.O_RDONLY, 0);
            int descriptor = 1;
            for (Path output : outputs) {
                Libc.posix_spawn_file_actions_addopen(
                        actions,
                        descriptor++,
                        put(output.toString()),
                        terminal ? Libc.O_RDWR : Libc.O_WRONLY_APPEND,
                        0);
            }
            closeFrom(actions, descriptor);
            if (Libc.Since229.PRESENT) {
                Libc.Since229.posix_spawn_file_actions_addchdir_np(actions, put(folder));
            } else if (Libc.chdir(put(folder)) != 0) {
                return -Native.getLastError();
            }
            int error = Libc.posix_spawn(base + RESULT, put(program), actions, base + ATTRIBUTES, arguments, variables);
            return error == 0 ? fixed.getInt(RESULT) : -error;
        } finally {
            Libc.posix_spawn_file_actions_destroy(actions);
        }
    }

    private static void closeFrom(long actions, int lowest) {
        if (Libc.Since234.PRESENT) {
            Libc.Since234.posix_spawn_file_actions_addclosefrom_np(actions, lowest);
            return;
        }
        // The margin covers descriptors that other threads open meanwhile: each takes the lowest free number.
        int highest = Collections.max(Proc.numbered("/proc/self/fd")) + 64;
        for (int descriptor = lowest; descriptor <= highest; descriptor++) {
            Libc.posix_spawn_file_actions_addclose(actions, descriptor);
        }
    }

    /** Waits without taking the status. */
    void awaitEnd(int pid) {
        int result;
        do {
            result = Libc.waitid(P_PID, pid, base + USAGE, WEXITED_WNOWAIT);
        } while (result < 0 && Native.getLastError() == Libc.EINTR);
    }

    ProcessTree.Termination await(int pid) {
        while (Libc.wait4(pid, base + RESULT, 0, base + USAGE) < 0) {
            if (Native.getLastError() != Libc.EINTR) {
                // Something else took the status. Whatever it was, success must not be assumed.
                return new ProcessTree.Termination(0, Signal.KILL.number, 0, 0, false);
            }
        }
        int status = fixed.getInt(RESULT);
        long[] times = fixed.getLongArray(USAGE, 4);
        double cpuSeconds = times[0] + times[2] + (times[1] + times[3]) / 1e6;
        return new ProcessTree.Termination((status >> 8) & 0xff, status & 0x7f, cpuSeconds, 0, false);
    }

    private void reserve(
            String program, List<String> argv, Map<String, String> environment, String folder, List<Path> outputs) {
        long characters = (long) program.length() + folder.length();
        for (String word : argv) {
            characters += word.length();
        }
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            characters += variable.getKey().length() + variable.getValue().length();
        }
        for (Path output : outputs) {
            characters += output.toString().length();
        }
        long bytes = 3 * characters + 16L * (argv.size() + environment.size() + outputs.size() + 8);
        if (bytes > strings.size()) {
            strings.close();
            strings = new Memory(bytes);
            buffer = view(strings);
        }
    }

    private static ByteBuffer view(Memory memory) {
        return memory.getByteBuffer(0, memory.size()).order(ByteOrder.nativeOrder());
    }

    private long put(String text) {
        long address = Pointer.nativeValue(strings) + buffer.position();
        buffer.put(Utf8.encode(text)).put((byte) 0);
        return address;
    }
}
