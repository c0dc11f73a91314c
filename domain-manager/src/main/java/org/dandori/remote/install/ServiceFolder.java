package org.dandori.remote.install;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.ShellWords;
import org.dandori.remote.login.Shell;

/**
 * One service's folder on a site.
 *
 * @param runsHere whether the survey found it running on this very machine
 */
public record ServiceFolder(InstallTarget site, String name, Purpose purpose, boolean runsHere) {
    private static final String COMPILER_RULES_FILE = "compiler.json";
    private static final String COMPILER_RULES =
            "[{match: [\"sun/security/provider/*.*\", \"com/sun/crypto/provider/*.*\"], c2: {Exclude: false}},"
                    + " {match: \"*.*\", c2: {Exclude: true}}]";

    private static final String SUPERVISOR = Script.resource("supervisor.sh");

    /** What a slot is for. Each part is one word. */
    public record Purpose(String role, String domain, String name) {}

    /** Whether the service runs, and from the scripts as they are now. */
    public enum State {
        STOPPED,
        OUTDATED,
        CURRENT
    }

    /** @param lastWords the last line of its log */
    public record Status(State state, String lastWords) {}

    public String file(String file) {
        return site.base() + "/slots/" + name + "/" + file;
    }

    /**
     * Writes the slot's {@code dandori} command, and what its service is to run. A running service is not disturbed.
     *
     * @param variables for the command
     */
    public Status configure(
            InstallTarget.Program program,
            Map<String, String> variables,
            List<String> javaOptions,
            List<String> arguments)
            throws IOException {
        Map<String, String> environment = withStateHome(variables);
        // The same whether a login, cron or systemd starts it; tasks inherit the umask.
        String start = Script.line("umask", site.fact("umask")) + "export HOME=" + ShellWords.quote(site.fact("home"))
                + "\ncd /\nexec /bin/sh " + ShellWords.quote(file("dandori")) + " " + ShellWords.join(arguments);
        return status(putCommand(program, environment, javaOptions)
                + put("start", "644", start)
                + put("run", "644", SUPERVISOR)
                + "sweep\n");
    }

    private Map<String, String> withStateHome(Map<String, String> variables) {
        Map<String, String> environment = new TreeMap<>(variables);
        if (!site.fact("stateHome").isEmpty()) {
            environment.putIfAbsent("DANDORI_HOME", site.fact("stateHome"));
        }
        return environment;
    }

    /** Writes the command that {@link #configure} would, before it is settled what the service is to run. */
    public void prepare(InstallTarget.Program program) throws IOException {
        site.script().call("cannot install", putCommand(program, withStateHome(Map.of()), List.of()));
    }

    /** Writes the {@code dandori} command alone, for a slot whose processes something else starts. */
    public void configureCommand(InstallTarget.Program program, List<String> javaOptions) throws IOException {
        site.script().call("cannot install", putCommand(program, Map.of(), javaOptions) + "sweep\n");
    }

    private String putCommand(
            InstallTarget.Program program, Map<String, String> environment, List<String> javaOptions) {
        StringBuilder command = new StringBuilder("#!/bin/sh\nexport DANDORI_LC_ALL=\"${LC_ALL-}\" LC_ALL=C.UTF-8\n");
        environment.forEach((key, value) -> command.append("export " + key + "=" + ShellWords.quote(value) + "\n"));
        List<String> java = new ArrayList<>(
                List.of(program.java(), "-XX:+UseSerialGC", "-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED"));
        java.addAll(javaOptions);
        java.addAll(List.of("-Ddandori.launcher=" + file("dandori"), "-cp", String.join(":", program.jars())));
        return put(COMPILER_RULES_FILE, "644", COMPILER_RULES)
                + put(
                        "dandori",
                        "755",
                        command + "exec " + ShellWords.join(java) + " " + program.mainClass() + " \"$@\"");
    }

    /**
     * The Java options that keep an idle agent small: a little heap to begin with, and the optimising compiler for checksums and ciphers alone.
     */
    public List<String> agentOptions(String... others) {
        List<String> options = new ArrayList<>(List.of(
                "-Xms6m",
                "-Xmn2m",
                "-XX:MinHeapFreeRatio=15",
                "-XX:MaxHeapFreeRatio=25",
                "-XX:-ShrinkHeapInSteps",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-DisplayVMOutput",
                "-XX:CompilerDirectivesFile=" + file(COMPILER_RULES_FILE)));
        options.addAll(List.of(others));
        return options;
    }

    /** Writes a file that only the account can read. */
    public void write(String file, String text) throws IOException {
        site.script().call("cannot write " + file(file), put(file, "600", text));
    }

    /** Empty if there is no such file. */
    public String read(String file) throws IOException {
        String script = "[ ! -e %1$s ] || sed 's/^/@line /' %1$s\n".formatted(ShellWords.quote(file(file)));
        return String.join(
                "\n", site.script().call("cannot read " + file(file), script).all("line"));
    }

    public void delete(String file) throws IOException {
        site.script().call("cannot delete " + file(file), Script.line("rm", "-f", file(file)));
    }

    private String put(String file, String mode, String text) {
        return Script.line("put", name, file, mode, text);
    }

    public Status status() throws IOException {
        return status("");
    }

    private Status status(String before) throws IOException {
        Script.Answers answers = site.script().call("cannot install", before + Script.line("state", name));
        return new Status(
                State.valueOf(answers.one("state").toUpperCase(Locale.ROOT)),
                Printable.shorten(answers.one("log").replaceFirst("^dandori: ", ""), 300));
    }

    /** Starts the service afresh, and returns what will start it after a reboot: systemd, cron, or nothing (empty). */
    public String restart() throws IOException {
        String run = file("run");
        // A home on NFS may be mounted after cron starts.
        String cronLine = "@reboot for i in 1 2 3 4 5 6; do [ -e %1$s ] || sleep 10; done; exec /bin/sh %1$s"
                .formatted(ShellWords.quote(run))
                .replace("%", "\\%");
        // Hosts that share a home share its units too.
        String unit = """
                [Unit]
                Description=Dandori %s
                After=network.target remote-fs.target
                ConditionHost=%s

                [Service]
                ExecStart=/bin/sh "%s"
                KillMode=mixed
                OOMPolicy=continue
                Delegate=yes
                TasksMax=infinity
                %s""".formatted(
                        purpose.role(),
                        site.fact("host"),
                        run.replaceAll("[\\\\\"]", "\\\\$0").replaceAll("[%$]", "$0$0"),
                        purpose.role().equals("agent") ? "Slice=dandori.slice\n" : "");
        return site.script()
                .call("cannot start it", Script.line("stop", name) + Script.line("start", name, unit, cronLine))
                .one("boot");
    }

    /** Runs the slot's {@code dandori} command. */
    public Shell.Result dandori(String... arguments) throws IOException {
        return dandori(out -> {}, arguments);
    }

    public Shell.Result dandori(Shell.Input input, String... arguments) throws IOException {
        return site.script()
                .shell()
                .run("/bin/sh " + ShellWords.quote(file("dandori")) + " " + Script.line(arguments), input);
    }

    public void stop() throws IOException {
        site.script().call("cannot stop it", Script.line("stop", name));
    }

    /**
     * Stops the service and deletes it.
     *
     * @param program also delete the uploaded program, unless another slot is left
     */
    public void remove(boolean program) throws IOException {
        site.script().call("cannot delete " + file(""), Script.line("remove", name, program ? "all" : ""));
    }
}
