package org.dandori.agent.process;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** The C library of 64-bit Linux, mapped directly. Pointers travel as {@code long}, which JNA passes unconverted. */
final class Libc {
    static final int EINTR = 4;
    static final int ENOEXEC = 8;
    static final int O_RDONLY = 0;
    static final int O_RDWR = 2;
    static final int O_WRONLY_APPEND = 0x1 | 0x400;
    static final int O_CLOEXEC = 0x80000;
    static final int WNOHANG = 1;
    static final int PR_SET_CHILD_SUBREAPER = 36;
    static final int CLONE_FS = 0x200;
    static final long SYS_IOPRIO_SET = Platform.isIntel() ? 251 : Platform.isPPC() ? 273 : 30;
    static final long SYS_SETGROUPS = Platform.isIntel() ? 116 : Platform.isPPC() ? 81 : 159;

    private static final NativeLibrary LIBRARY =
            NativeLibrary.getInstance("c", Map.of(Library.OPTION_STRING_ENCODING, StandardCharsets.UTF_8.name()));

    static {
        Native.register(Libc.class, LIBRARY);
    }

    private Libc() {}

    /** Functions that glibc gained in 2.29. */
    static final class Since229 {
        static final boolean PRESENT = register(Since229.class, "posix_spawn_file_actions_addchdir_np");

        private Since229() {}

        static native int posix_spawn_file_actions_addchdir_np(long actions, long path);
    }

    /** Functions that glibc gained in 2.34. */
    static final class Since234 {
        static final boolean PRESENT = register(Since234.class, "posix_spawn_file_actions_addclosefrom_np");

        private Since234() {}

        static native int posix_spawn_file_actions_addclosefrom_np(long actions, int lowest);
    }

    /** Functions that only glibc has. */
    static final class Gnu {
        static final boolean PRESENT = register(Gnu.class, "malloc_trim");

        private Gnu() {}

        static native int malloc_trim(long padding);
    }

    /** Functions that only terminals need, so that an agent binds them when it first opens one. */
    static final class Terminals {
        static {
            Native.register(Terminals.class, LIBRARY);
        }

        private Terminals() {}

        static native int unlockpt(int descriptor);

        static native int ptsname_r(int descriptor, byte[] name, long length);

        static native int tcgetattr(int descriptor, int[] settings);

        static native int tcsetattr(int descriptor, int when, int[] settings);

        static native int tcgetpgrp(int descriptor);

        static native int poll(int[] descriptors, long count, int millis);

        static native long read(int descriptor, byte[] buffer, long count);

        static native long write(int descriptor, byte[] buffer, long count);

        static native int close(int descriptor);
    }

    private static boolean register(Class<?> holder, String name) {
        try {
            Function unused = LIBRARY.getFunction(name);
        } catch (UnsatisfiedLinkError absent) {
            return false;
        }
        Native.register(holder, LIBRARY);
        return true;
    }

    static native int posix_spawn(long pid, long path, long actions, long attributes, long argv, long environment);

    static native int posix_spawnattr_init(long attributes);

    static native int posix_spawnattr_setflags(long attributes, short flags);

    static native int posix_spawnattr_setsigmask(long attributes, long signals);

    static native int posix_spawnattr_setsigdefault(long attributes, long signals);

    static native int posix_spawn_file_actions_init(long actions);

    static native int posix_spawn_file_actions_destroy(long actions);

    static native int posix_spawn_file_actions_addopen(long actions, int descriptor, long path, int flags, int mode);

    static native int posix_spawn_file_actions_addclose(long actions, int descriptor);

    static native int wait4(int pid, long status, int options, long usage);

    static native int waitid(int kind, int pid, long information, int options);

    static native int kill(int pid, int signal);

    static native int open(String path, int flags);

    static native long pread(int descriptor, byte[] buffer, long count, long offset);

    static native int chdir(long path);

    static native int umask(int mask);

    static native int getrlimit(int resource, long[] limits);

    static native int setrlimit(int resource, long[] limits);

    static native int fcntl(int descriptor, int command);

    static native int unshare(int flags);

    static native int prctl(int option, long first, long second, long third, long fourth);

    static native int setpriority(int which, int who, int niceness);

    static native long syscall(long number, long first, long second, long third);

    static native int geteuid();

    static native int setfsuid(int user);

    static native int setfsgid(int group);

    static native int getpagesize();

    static native String strerror(int code);
}
