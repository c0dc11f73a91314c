package org.dandori.engine.custom;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.dandori.internal.text.Durations;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.policies.Policies;
import org.dandori.policy.Parameters;
import org.dandori.policy.Policy;

/** Makes a policy for one job: a built-in one in this process, any other in a child process. */
public final class PolicyLoader {
    /** The one parameter of a custom policy that is not its own: how long it may take over an answer. */
    private static final String PATIENCE = "answerWithin";

    private static final double USUAL_PATIENCE = 10;

    private PolicyLoader() {}

    /**
     * Starts no process yet: that happens in the policy's first call, which throws {@link PolicyFailure} if it fails.
     *
     * @param policy as {@link PolicyChoice#resolve} gave it
     * @param errors takes what a custom policy prints on its standard error, line by line, on another thread
     * @throws InputException for an unknown policy or a bad parameter
     */
    public static Policy load(String policy, Consumer<String> errors) {
        PolicyChoice choice = PolicyChoice.parse(policy);
        try {
            Parameters parameters = Parameters.parse(choice.parameters());
            if (choice.isBuiltIn()) {
                return Policies.create(choice.name(), parameters);
            }
            Map<String, String> own = new TreeMap<>(parameters.all());
            own.remove(PATIENCE);
            Path java = isJava(choice.name()) ? Path.of(choice.name()) : null;
            return new ChildPolicy(
                    new ChildProcess(command(choice.name()), errors), java, own, patience(parameters.all()));
        } catch (IllegalArgumentException e) {
            throw new InputException(String.valueOf(e.getMessage()), e);
        }
    }

    static double patience(Map<String, String> parameters) {
        String given = parameters.get(PATIENCE);
        double seconds = given == null ? USUAL_PATIENCE : Durations.parse(given);
        if (seconds <= 0) {
            throw new InputException(PATIENCE + " must be more than 0");
        }
        return seconds;
    }

    private static boolean isJava(String name) {
        return (name.endsWith(".java") || name.endsWith(".jar")) && Files.isRegularFile(Path.of(name));
    }

    static List<String> command(String name) {
        if (isJava(name)) {
            return List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:+UseSerialGC",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-XX:+DisplayVMOutputToStderr",
                    "-Xlog:disable",
                    "-cp",
                    System.getProperty("java.class.path"),
                    JavaHost.class.getName());
        }
        Path file = Path.of(name);
        if (!Files.isRegularFile(file)) {
            return ShellWords.split(name);
        }
        if (name.endsWith(".py") && !(Files.isExecutable(file) && namesInterpreter(file))) {
            return List.of("python3", name);
        }
        if (!Files.isExecutable(file)) {
            throw new InputException("the policy " + Printable.line(name) + " is not executable; use chmod +x, or name"
                    + " its interpreter too, as in --policy 'perl policy.pl'");
        }
        return List.of(name);
    }

    private static boolean namesInterpreter(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.read() == '#' && in.read() == '!';
        } catch (IOException e) {
            throw new InputException("cannot read the policy " + Printable.line(file.toString()), e);
        }
    }
}
