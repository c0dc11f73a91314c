package org.dandori.agent.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.dandori.internal.command.ProcessSettings;
import org.dandori.internal.command.Shells;

/** Gives a process its umask and soft limits through a shell that sets them and then becomes the process. */
public final class SettingShell {
    /** Bash passes on every variable, where others drop exported functions. In POSIX mode it reads no start-up file. */
    private static final List<String> SHELL =
            Files.isExecutable(Path.of(Shells.BASH)) ? List.of(Shells.BASH, "--posix") : List.of("/bin/sh");

    private SettingShell() {}

    static Launch around(Launch launch, ProcessSettings settings) throws LaunchException {
        // Once the shell has started, a missing program would look like the task's own failure.
        ProgramSearch.require(launch, ProgramSearch.locate(launch));
        List<String> argv = new ArrayList<>(SHELL);
        argv.addAll(List.of("-c", text(settings) + "exec \"$@\"", "dandori"));
        argv.addAll(launch.argv());
        return launch.withArgv(argv);
    }

    /** The commands that set them. */
    public static String text(ProcessSettings settings) {
        StringBuilder text = new StringBuilder();
        if (settings.umask() != ProcessSettings.NO_UMASK) {
            text.append("umask ")
                    .append(Integer.toOctalString(settings.umask()))
                    .append("; ");
        }
        settings.limits().forEach((resource, amount) -> {
            String set = "ulimit -S -" + resource.letter();
            text.append("{ " + set + " " + resource.forShell(amount) + " || " + set + " \"$(ulimit -H -"
                    + resource.letter() + ")\"; } 2>/dev/null; ");
        });
        return text.toString();
    }
}
