package org.dandori.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Utf8;

/**
 * This process's arguments, variables and folder as they were given. Java alters the bytes that are not UTF-8, so where
 * it may have, the kernel is asked.
 */
final class ProcessBytes {
    private ProcessBytes() {}

    /** Refuses an argument that Java has altered, since a task would get another word or file than was typed. */
    static void requireUtf8(List<String> arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            if (Utf8.mayBeAltered(arguments.get(i))) {
                List<String> all = read("cmdline");
                int place = all.size() - arguments.size() + i;
                String typed = place < 0 ? arguments.get(i) : all.get(place);
                if (!typed.equals(arguments.get(i)) || place < 0) {
                    throw new InputException("the argument " + Printable.quote(typed) + " is not UTF-8; rename such a"
                            + " file (convmv does that), or pass such a value in a variable");
                }
            }
        }
    }

    static Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(System.getenv());
        boolean altered = false;
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            altered |= Utf8.mayBeAltered(variable.getKey()) || Utf8.mayBeAltered(variable.getValue());
        }
        List<String> exact = altered ? read("environ") : List.of();
        if (!exact.isEmpty()) {
            environment.clear();
            for (String variable : exact) {
                int equals = variable.indexOf('=');
                if (equals > 0) {
                    environment.putIfAbsent(variable.substring(0, equals), variable.substring(equals + 1));
                }
            }
        }
        return environment;
    }

    static Path folder() {
        Path folder = Path.of("").toAbsolutePath();
        try {
            return Utf8.mayBeAltered(folder.toString()) ? Files.readSymbolicLink(Path.of("/proc/self/cwd")) : folder;
        } catch (IOException notLinux) {
            return folder;
        }
    }

    /** Empty where the system does not tell. */
    private static List<String> read(String name) {
        try {
            List<String> words = List.of(
                    Utf8.decode(Files.readAllBytes(Path.of("/proc/self", name))).split("\0", -1));
            return words.subList(0, words.size() - 1);
        } catch (IOException notLinux) {
            return List.of();
        }
    }
}
