package org.dandori.engine.custom;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.dandori.internal.home.Home;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.policies.Policies;
import org.dandori.policy.Parameters;

/**
 * A policy as users name it: {@code NAME}, a file or a command line, then optionally {@code :name=value,...}.
 *
 * @param parameters without the colon
 */
public record PolicyChoice(String name, String parameters) {
    private static final Pattern PARAMETERS = Pattern.compile(":(?=\\s*[A-Za-z][\\w.-]*\\s*=)");

    /** What is stored of a user's choice. */
    record Preference(String policy) {}

    static PolicyChoice parse(String text) {
        int colon = text.indexOf(':');
        if (colon >= 0 && Policies.find(text.substring(0, colon)).isPresent()) {
            return new PolicyChoice(text.substring(0, colon), text.substring(colon + 1));
        }
        Matcher split = PARAMETERS.matcher(text);
        return split.find()
                ? new PolicyChoice(text.substring(0, split.start()), text.substring(split.end()))
                : new PolicyChoice(text, "");
    }

    boolean isBuiltIn() {
        return Policies.find(name).isPresent();
    }

    /**
     * Checks what a user typed, as far as that can be done without running it.
     *
     * @return the same choice with its files' absolute paths; empty for empty text, which means the user's default
     * @throws InputException for an unknown name, a missing file or a built-in policy's bad parameter
     */
    public static String resolve(String typed, Path folder) {
        if (typed.isBlank()) {
            return "";
        }
        PolicyChoice choice = parse(typed.strip());
        try {
            Parameters parameters = Parameters.parse(choice.parameters());
            String name;
            if (choice.isBuiltIn()) {
                Policies.create(choice.name(), parameters);
                name = choice.name().toLowerCase(Locale.ROOT);
            } else {
                PolicyLoader.patience(parameters.all());
                name = absolute(choice.name(), folder);
            }
            return choice.parameters().isBlank() ? name : name + ":" + choice.parameters();
        } catch (IllegalArgumentException e) {
            throw new InputException(Printable.line(String.valueOf(e.getMessage())), e);
        }
    }

    private static String absolute(String name, Path folder) {
        Path file = folder.resolve(name).toAbsolutePath().normalize();
        if (Files.isRegularFile(file)) {
            PolicyLoader.command(file.toString());
            return file.toString();
        }
        List<String> words = ShellWords.split(name);
        List<String> resolved = words.stream()
                .map(word -> Files.isRegularFile(folder.resolve(word))
                        ? folder.resolve(word).toAbsolutePath().normalize().toString()
                        : word)
                .toList();
        if (resolved.stream().anyMatch(word -> word.startsWith("/") && Files.isRegularFile(Path.of(word)))) {
            return ShellWords.join(resolved);
        }
        if (name.contains("/") || name.contains(".")) {
            throw new InputException("there is no policy file " + Printable.line(file.toString()));
        }
        List<String> names = Policies.all().stream().map(Policies.Entry::name).toList();
        throw new InputException("there is no policy " + Printable.quote(name)
                + Nearest.of(name, names)
                        .map(near -> "; did you mean " + near + "?")
                        .orElse(".")
                + " The built-in ones are " + String.join(", ", names) + "; or name a .java file, a jar or a program");
    }

    /** The policy for this account's jobs that ask for none. */
    public static String usersDefault(Home home) {
        try {
            return PrivateFiles.read(preferenceFile(home), Preference.class)
                    .map(Preference::policy)
                    .filter(policy -> !policy.isEmpty())
                    .orElse(Policies.DEFAULT);
        } catch (IOException e) {
            throw new InputException(e.getMessage() + "; set it again with: dandori policy default auto", e);
        }
    }

    public static void setUsersDefault(Home home, String resolved) throws IOException {
        PrivateFiles.write(preferenceFile(home), new Preference(resolved));
    }

    private static Path preferenceFile(Home home) {
        return home.shared().resolve("policy.json");
    }
}
