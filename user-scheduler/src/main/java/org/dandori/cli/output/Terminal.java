package org.dandori.cli.output;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Which streams a person is looking at, and how wide their window is. */
public interface Terminal {
    int DEFAULT_WIDTH = 80;

    /** Everything goes to files or pipes. */
    Terminal NONE = new Fixed(false, false, false, DEFAULT_WIDTH);

    boolean feedsIn();

    boolean showsOut();

    boolean showsErr();

    int width();

    record Fixed(boolean feedsIn, boolean showsOut, boolean showsErr, int width) implements Terminal {}

    static Terminal ofThisProcess(Map<String, String> environment) {
        return new Own(isTerminal(0), isTerminal(1), isTerminal(2), environment, new AtomicInteger());
    }

    /** This process's terminal. Measuring it starts a program, so that waits until someone asks. */
    record Own(
            boolean feedsIn,
            boolean showsOut,
            boolean showsErr,
            Map<String, String> environment,
            AtomicInteger measured)
            implements Terminal {
        @Override
        public int width() {
            if (measured.get() == 0) {
                measured.set(showsOut || showsErr ? measure(environment) : DEFAULT_WIDTH);
            }
            return measured.get();
        }
    }

    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException notLinux) {
            return askTest(descriptor);
        }
    }

    private static boolean askTest(int descriptor) {
        try {
            Process test = new ProcessBuilder("test", "-t", String.valueOf(descriptor))
                    .inheritIO()
                    .start();
            return test.onExit().join().exitValue() == 0;
        } catch (IOException unknown) {
            return false;
        }
    }

    private static int measure(Map<String, String> environment) {
        String size = environment.getOrDefault("COLUMNS", "");
        try {
            if (size.isEmpty()) {
                Process stty = new ProcessBuilder("stty", "size")
                        .redirectInput(new File("/dev/tty"))
                        .start();
                size = new String(stty.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
            }
            int width = Integer.parseInt(size.substring(size.indexOf(' ') + 1));
            return width > 0 ? width : DEFAULT_WIDTH;
        } catch (IOException | NumberFormatException unknown) {
            return DEFAULT_WIDTH;
        }
    }
}
