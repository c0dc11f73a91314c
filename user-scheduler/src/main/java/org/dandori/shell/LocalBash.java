package org.dandori.shell;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Utf8;

/**
 * Runs a command in this machine's bash as if it were this shell: the variables, the folder and the functions that it
 * leaves are kept. That is how environments are activated.
 */
final class LocalBash {
    private static final Set<String> MANAGERS = Set.of("conda", "mamba", "micromamba");

    /** They change by themselves, or belong to that one bash. */
    private static final Pattern BASHS_OWN = Pattern.compile(
            "_|BASH(PID|OPTS|_(?!ENV$).*)?|S?RANDOM|SECONDS|EPOCH.*|LINENO|HISTCMD|SHELLOPTS|SHLVL|IFS|PWD|dandori_.*");

    /** Writes each variable, each exported name and the folder after a letter for its kind. Arrays are left out. */
    private static final String DESCRIBE = """
            dandori_describe() {
              local IFS=$'\\n' dandori_name dandori_arrays
              dandori_arrays=$IFS$(compgen -A arrayvar)$IFS
              for dandori_name in $(compgen -v); do
                [[ $dandori_arrays = *"$IFS$dandori_name$IFS"* ]] ||
                  printf 'v%s=%s\\0' "$dandori_name" "${!dandori_name-}"
              done
              printf 'x%s\\0' $(compgen -e)
              printf 'd%s\\0' "$PWD"
            }
            """;

    private final ShellState surroundings;
    private Set<String> functions = Set.of();
    private String definitions = "";

    LocalBash(ShellState surroundings) {
        this.surroundings = surroundings;
    }

    /** @param exited the command ended the shell that it ran in */
    record Result(int status, boolean exited) {}

    private record Description(Map<String, String> values, Set<String> exported, String folder) {}

    /** Whether the command can only have its effect in the shell itself. */
    boolean takes(List<String> words) {
        if (words.isEmpty()) {
            return false;
        }
        String name = words.get(0);
        return name.equals("eval") || isFunction(name) || activates(words);
    }

    private boolean isFunction(String name) {
        return functions.contains(name) || surroundings.names().contains("BASH_FUNC_" + name + "%%");
    }

    private static boolean activates(List<String> words) {
        return MANAGERS.contains(words.get(0))
                && words.size() > 1
                && words.get(1).matches("(de)?activate");
    }

    /** @param text the command as typed, which begins with those words */
    Result call(List<String> words, String text) throws IOException {
        return run(activates(words) && !isFunction(words.get(0)) ? hook(words.get(0)) + text : text);
    }

    /** A login's start-up files define the function that activates, and this bash reads none. */
    private static String hook(String manager) {
        String own = manager.equals("conda")
                ? "\"${CONDA_EXE:-conda}\" shell.bash hook"
                : "command " + manager + " shell hook --shell bash";
        return "dandori_hook=$(" + own + ") && eval \"$dandori_hook\" && ";
    }

    Result run(String text) throws IOException {
        if (surroundings.program("bash").isEmpty()) {
            throw new InputException("this needs bash, which is not on the PATH");
        }
        Path folder = Files.createTempDirectory("dandori-shell");
        Path known = folder.resolve("functions");
        Path before = folder.resolve("before");
        Path after = folder.resolve("after");
        try {
            Files.write(known, Utf8.encode(DESCRIBE + "shopt -s extglob\n" + definitions));
            String unexported = surroundings.unexportedNames().isEmpty()
                    ? ""
                    : "export -n " + String.join(" ", surroundings.unexportedNames()) + "; ";
            int status = surroundings.runLocally(
                    "dandori_status=$?; . " + quote(known) + "; " + unexported + "dandori_describe >" + quote(before)
                            + "; (exit $dandori_status); " + text
                            + "\n{ dandori_status=$?; set +aeuvx +C; } 2>/dev/null; dandori_describe >" + quote(after)
                            + "; unset -f dandori_describe; { declare -f; printf '\\0'; compgen -A function; } >"
                            + quote(known) + "; exit $dandori_status",
                    null);
            if (!Files.exists(after)) {
                return new Result(status, true);
            }
            keep(read(before), read(after));
            String[] parts = Utf8.decode(Files.readAllBytes(known)).split("\0", -1);
            definitions = parts[0];
            functions = Set.copyOf(parts[parts.length - 1].lines().toList());
            return new Result(status, false);
        } finally {
            for (Path path : List.of(known, before, after, folder)) {
                Files.deleteIfExists(path);
            }
        }
    }

    private void keep(Description before, Description after) {
        if (!after.folder().equals(before.folder())) {
            surroundings.enter(after.folder());
        }
        Set<String> names = new HashSet<>(before.values().keySet());
        names.addAll(after.values().keySet());
        names.removeIf(name -> BASHS_OWN.matcher(name).matches());
        for (String name : names) {
            String value = after.values().get(name);
            boolean exported = after.exported().contains(name);
            if (!Objects.equals(value, before.values().get(name))
                    || exported != before.exported().contains(name)) {
                surroundings.unset(name);
                if (value != null) {
                    surroundings.set(name, value);
                }
                if (value != null && exported) {
                    surroundings.export(name);
                }
            }
        }
    }

    private static Description read(Path file) throws IOException {
        Map<String, String> values = new HashMap<>();
        Set<String> exported = new HashSet<>();
        String folder = "";
        for (String entry : Utf8.decode(Files.readAllBytes(file)).split("\0", -1)) {
            if (entry.startsWith("v")) {
                values.put(entry.substring(1, entry.indexOf('=')), entry.substring(entry.indexOf('=') + 1));
            } else if (entry.startsWith("x")) {
                exported.add(entry.substring(1));
            } else if (entry.startsWith("d")) {
                folder = entry.substring(1);
            }
        }
        return new Description(values, exported, folder);
    }

    private static String quote(Path path) {
        return ShellWords.quote(path.toString());
    }
}
