package org.dandori.cli.slurm;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.dandori.internal.command.Shells;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.slurm.SlurmVariables;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.text.Utf8;
import org.dandori.startup.ThisProgram;

/** Writes the scripts that stand for Slurm's commands. */
final class Links {
    private static final String MARK = "Written by dandori slurm link.";

    private static final String SCRIPT = """
            #!%1$s
            # %2$s
            if [ -n "${%3$s-}" ]; then
                IFS=:
                for folder in $PATH; do
                    if [ -x "$folder/%4$s" ] && ! grep -qsF '%2$s' "$folder/%4$s"; then exec "$folder/%4$s" "$@"; fi
                done
                echo "%4$s: the only one on the PATH is Dandori's own" >&2
                exit 127
            fi
            %5$s %4$s "$@"
            """;

    private Links() {}

    /** Writes all of them, or none if one would replace something else. */
    static void write(Path folder, Map<String, String> environment) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new InputException(Printable.line(folder.toString()) + " is not a folder");
        }
        for (String name : SlurmVariables.COMMANDS) {
            Path file = folder.resolve(name);
            if (Files.exists(file, LinkOption.NOFOLLOW_LINKS) && !isOurs(file)) {
                throw new InputException(Printable.line(file.toString())
                        + " is there already, and is not Dandori's; choose another folder");
            }
        }
        Files.createDirectories(folder);
        String launcher = System.getProperty("dandori.launcher");
        String start = launcher == null ? ThisProgram.shellCommand(environment) : "exec " + ShellWords.quote(launcher);
        String shell = String.join(" ", Shells.keepingFunctions());
        for (String name : SlurmVariables.COMMANDS) {
            String text = SCRIPT.formatted(
                    shell,
                    MARK,
                    SlurmVariables.REAL,
                    name,
                    (name.equals("srun") ? SlurmVariables.BEFORE_SRUN : "") + start);
            // Renamed into place, as a client may be running it just now.
            Path draft = Files.writeString(Files.createTempFile(folder, "." + name, ""), text);
            Disk.setMode(draft, 0755);
            Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static boolean isOurs(Path file) throws IOException {
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return Utf8.decode(in.readNBytes(200)).contains(MARK);
        }
    }
}
