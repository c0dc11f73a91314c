package org.dandori.agent.process;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.dandori.agent.process.LaunchException.Cause;
import org.jspecify.annotations.Nullable;

/** Finds programs as a shell would. */
public final class ProgramSearch {
    public static final String DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
    private static final String SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    private ProgramSearch() {}

    /** One of the agent's own helpers: on the agent's PATH or in the system's folders. */
    public static @Nullable String helper(String name) {
        return helper(name, System.getenv());
    }

    /** @param environment the agent's own */
    public static @Nullable String helper(String name, Map<String, String> environment) {
        return search(name, helperPath(environment), new File("/"));
    }

    public static String helperPath(Map<String, String> environment) {
        String own = environment.getOrDefault("PATH", "");
        return own.isEmpty() ? SYSTEM_PATH : own + File.pathSeparator + SYSTEM_PATH;
    }

    /** What is wrong with a program that a launch's shell failed to run, if anything is. */
    public static Optional<String> problem(Launch launch, String name) {
        try {
            require(launch, locate(launch, name));
            return Optional.empty();
        } catch (LaunchException problem) {
            return Optional.ofNullable(problem.getMessage());
        }
    }

    /** The file that a launch would run, without checking a name that holds a slash. */
    static String locate(Launch launch) throws LaunchException {
        return locate(launch, launch.argv().get(0));
    }

    private static String locate(Launch launch, String name) throws LaunchException {
        if (name.indexOf('/') >= 0 || name.indexOf(File.separatorChar) >= 0) {
            return name;
        }
        Map<String, String> environment = launch.environment();
        String found = search(
                name,
                environment.getOrDefault("PATH", DEFAULT_PATH),
                launch.folder().toFile());
        if (found == null) {
            requireFolder(launch.folder());
            String hint = new File(launch.folder().toFile(), name).isFile() ? " (did you mean ./" + name + "?)" : "";
            throw new LaunchException(Cause.MISSING, "the program " + name + " is not on the PATH" + hint);
        }
        return found;
    }

    /** Throws, naming the cause, unless the folder and the program are there and usable. */
    static void require(Launch launch, String program) throws LaunchException {
        requireFolder(launch.folder());
        File file = launch.folder().resolve(program).normalize().toFile();
        if (!file.exists()) {
            throw new LaunchException(Cause.MISSING, "the program " + file + " does not exist");
        }
        if (file.isDirectory()) {
            throw new LaunchException(Cause.COMMAND, "the program " + file + " is a folder");
        }
        if (!file.canExecute()) {
            throw new LaunchException(Cause.MISSING, "the program " + file + " is not executable (chmod +x it)");
        }
    }

    /** The start of a file, up to its first line feed; empty where it cannot be read. */
    static String firstLine(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(128), StandardCharsets.UTF_8).split("\n", 2)[0];
        } catch (IOException unreadable) {
            return "";
        }
    }

    private static void requireFolder(Path folder) throws LaunchException {
        if (!new File(folder.toFile(), ".").isDirectory()) {
            String reason = folder.toFile().exists() ? " cannot be entered" : " does not exist or cannot be reached";
            throw new LaunchException(Cause.MISSING, "the folder " + folder + reason);
        }
    }

    private static @Nullable String search(String name, String path, File folder) {
        List<String> endings = File.separatorChar == '\\' ? List.of("", ".exe", ".cmd", ".bat") : List.of("");
        for (String entry : path.split(File.pathSeparator, -1)) {
            File place = new File(entry).isAbsolute() ? new File(entry) : new File(folder, entry);
            for (String ending : endings) {
                File file = new File(place, name + ending);
                if (file.isFile() && file.canExecute()) {
                    return file.getPath();
                }
            }
        }
        return null;
    }
}
