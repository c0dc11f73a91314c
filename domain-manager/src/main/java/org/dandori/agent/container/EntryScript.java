package org.dandori.agent.container;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.dandori.agent.extension.Assignment;
import org.dandori.agent.process.Launch;
import org.dandori.agent.process.ProgramSearch;
import org.dandori.agent.process.SettingShell;
import org.dandori.internal.command.ReplacedVariables;
import org.dandori.internal.command.Shells;
import org.dandori.internal.image.InsideImage;
import org.dandori.internal.text.ShellWords;

/**
 * The script that the image's shell runs first. It gives the task its variables, limits and folder in the same way under
 * both runtimes, keeps their values off every command line, and then becomes the task.
 */
final class EntryScript {
    private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_]\\w*+");
    private static final Set<String> OF_THE_ACCOUNT = Set.of("HOME", "USER", "LOGNAME", "TERM");

    private final StringBuilder text = new StringBuilder();

    /** As NAME=VALUE. A shell cannot set those, such as bash's functions, so env does. */
    private final List<String> oddlyNamed = new ArrayList<>();

    private EntryScript() {}

    /**
     * @param task as it would be started without an image
     * @param ofImage the image's variables that the runtime does not set
     * @param started a file to make, which shows that the container has come up
     */
    static String of(Assignment run, Launch task, Map<String, String> ofImage, Path started) {
        EntryScript script = new EntryScript();
        script.line(": >" + ShellWords.quote(started.toString()) + " || exit");
        script.line("unset TERM XDG_RUNTIME_DIR");
        ofImage.forEach(script::set);
        script.variables(run, task.environment());
        script.line(SettingShell.text(task.settings()));
        script.line("cd " + ShellWords.quote(task.folder().toString()) + " || exit");
        script.start(task.argv());
        return script.text.toString();
    }

    /** Later ones win: the submitter's, the image's, the task's own, and Dandori's. */
    private void variables(Assignment run, Map<String, String> outside) {
        Map<String, String> ofJob = run.job().spec().env();
        Map<String, String> own = run.start().task().env();
        Set<String> passed = InsideImage.inherited(ofJob).keySet();
        // The home folder is seen inside, and what pip has put there was built for another Python.
        offer("PYTHONNOUSERSITE", "1");
        new TreeMap<>(outside).forEach((name, value) -> {
            if (name.equals("PATH")) {
                path(
                        value,
                        own.getOrDefault(name, ofJob.getOrDefault(name, ProgramSearch.DEFAULT_PATH)),
                        own.containsKey(name));
            } else if (own.containsKey(name)
                    || !value.equals(ofJob.get(name))
                    || OF_THE_ACCOUNT.contains(name)
                    || ReplacedVariables.ALWAYS_SET.contains(name)
                    || ReplacedVariables.THREAD_COUNTS.contains(name)) {
                set(name, value);
            } else if (passed.contains(name)) {
                offer(name, value);
            }
        });
        if (own.containsKey("LD_LIBRARY_PATH")) {
            line("[ ! -d %1$s ] || LD_LIBRARY_PATH=$LD_LIBRARY_PATH:%1$s".formatted(Apptainer.DRIVER_LIBRARIES));
        }
    }

    /** What the agent has put before the submitter's PATH goes before the image's. */
    private void path(String outside, String given, boolean own) {
        if (own) {
            set("PATH", outside);
        } else if (outside.endsWith(given)) {
            line("export PATH=" + ShellWords.quote(outside.substring(0, outside.length() - given.length()))
                    + "\"$PATH\"");
        }
    }

    private void set(String name, String value) {
        if (SHELL_NAME.matcher(name).matches()) {
            // Through command, so that one which the shell holds read-only does not end it.
            line("command export " + ShellWords.quote(name + "=" + value) + " 2>/dev/null");
        } else if (!name.isEmpty()) {
            oddlyNamed.add(name + "=" + value);
        }
    }

    /** Sets it unless the image has. */
    private void offer(String name, String value) {
        if (SHELL_NAME.matcher(name).matches()) {
            text.append("[ \"${").append(name).append("+set}\" ] || ");
            set(name, value);
        }
    }

    private void start(List<String> argv) {
        String program = argv.get(0);
        String rest = argv.size() == 1 ? "" : " " + ShellWords.join(argv.subList(1, argv.size()));
        String exec = oddlyNamed.isEmpty() ? "exec " : "exec env " + ShellWords.join(oddlyNamed) + " ";
        String lack = "dandori: the image has no " + program;
        if (program.equals(Shells.BASH)) {
            line("[ ! -x " + program + " ] || " + exec + program + rest);
            program = "bash";
            lack = "dandori: the image has no bash, which 'strict' and bash's own syntax need";
        }
        if (!program.contains("/")) {
            line("command -v " + ShellWords.quote(program) + " >/dev/null || { printf '%s\\n' " + ShellWords.quote(lack)
                    + " >&2; exit 127; }");
        }
        line(exec + ShellWords.quote(program) + rest);
    }

    private void line(String line) {
        text.append(line).append('\n');
    }
}
