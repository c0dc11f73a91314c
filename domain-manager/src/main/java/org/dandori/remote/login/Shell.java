package org.dandori.remote.login;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.dandori.internal.text.Printable;

/** Runs POSIX shell scripts on some machine. A script never appears on a command line, so it may hold secrets. */
public interface Shell {
    /** Runs the script to its end with what {@code input} writes as its standard input. */
    Result run(String script, Input input) throws IOException;

    default Result run(String script) throws IOException {
        return run(script, out -> {});
    }

    /** A script's standard input. */
    interface Input {
        void writeTo(OutputStream out) throws IOException;
    }

    /** How a script or a program ended. */
    record Result(int exit, String output, String errors) {
        /** The output, or a failure that says what could not be done and quotes the reason. */
        public String orFail(String failure) throws SshException {
            if (exit != 0) {
                throw new SshException(failure + ": " + reason());
            }
            return output;
        }

        /** The last words on standard error, on one line. */
        public String reason() {
            List<String> lines = errors.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty())
                    .toList();
            return lines.isEmpty()
                    ? "exit status " + exit
                    : Printable.shorten(
                            String.join("; ", lines.subList(Math.max(0, lines.size() - 2), lines.size())), 400);
        }
    }
}
