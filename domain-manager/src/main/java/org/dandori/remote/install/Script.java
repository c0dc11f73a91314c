package org.dandori.remote.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.dandori.internal.text.ShellWords;
import org.dandori.remote.login.Shell;

/** Calls the functions of site.sh on one machine. */
record Script(Shell shell, boolean system) {
    private static final String FUNCTIONS = resource("site.sh").replaceAll("(?m)^ *#.*\n", "");

    static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String line(String... words) {
        return ShellWords.join(List.of(words)) + "\n";
    }

    Answers call(String failure, String lines) throws IOException {
        return call(failure, lines, out -> {});
    }

    Answers call(String failure, String lines, Shell.Input input) throws IOException {
        String text = "system=" + (system ? "yes" : "no") + "\n" + FUNCTIONS + "\n" + lines + "\nexit 0";
        return new Answers(shell.run("echo\n" + text, input).orFail(failure));
    }

    /** What the functions said. */
    record Answers(String output) {
        List<String> all(String key) {
            String prefix = "@" + key + " ";
            return output.lines()
                    .filter(line -> line.startsWith(prefix))
                    .map(line -> line.substring(prefix.length()))
                    .toList();
        }

        /** Empty where nothing was said. */
        String one(String key) {
            return all(key).stream().findFirst().orElse("");
        }
    }
}
