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
public final class ProcessBytes {
    private ProcessBytes() {}

    static List<String> arguments(List<String> decoded) {
        boolean altered = false;
        for (String argument : decoded) {
            altered |= Utf8.mayBeAltered(argument);
        }
        List<String> all = altered ? read("cmdline") : List.of();
        return all.size() > decoded.size() ? all.subList(all.size() - decoded.size(), all.size()) : decoded;
    }

    /** Refuses a word that Java could only pass on altered, so that a task would get another than was typed. */
    public static void requireUtf8(List<String> words) {
        for (String word : words) {
            if (Utf8.hasStrayBytes(word)) {
                throw new InputException(Printable.quote(word)
                        + " is not UTF-8; rename such a file (convmv does that), or pass such a value in a variable");
            }
        }
    }

    /** Gives a child these variables. Java keeps the bytes only of those that the child inherits untouched. */
    public static void setEnvironment(ProcessBuilder child, Map<String, String> variables) {
        Map<String, String> inherited = environment();
        child.environment().keySet().retainAll(variables.keySet());
        variables.forEach((name, value) -> {
            if (!value.equals(inherited.get(name))) {
                requireUtf8(List.of(name + "=" + value));
                child.environment().put(name, value);
            }
        });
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
