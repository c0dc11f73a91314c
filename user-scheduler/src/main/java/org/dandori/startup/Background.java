package org.dandori.startup;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.dandori.agent.systemd.Login;
import org.dandori.internal.home.Home;
import org.dandori.internal.text.ShellWords;
import org.dandori.internal.threads.Threads;

/** A process of Dandori's own, on this JVM's class path, that outlives the command and its terminal. */
public final class Background {
    private static final long LONGEST_LOG = 4 << 20;
    private static final Duration HOME_CHECK = Duration.ofSeconds(5);
    private static final List<String> SETSID = List.of("/usr/bin/setsid", "/bin/setsid");

    /** Holds the process back until it is in the cgroup that it will stay in. */
    private static final List<String> AFTER_INPUT_ENDS =
            List.of("/bin/sh", "-c", "read -r line; exec \"$@\" </dev/null", "dandori");

    /** A manager's code counts as hot after so many calls. Java's own figure is 5,000. */
    private static final int HOT_IN_DOMAIN = 100_000;

    /** Planning is many loops, each dear to optimise, and only those of a long search repay it. */
    private static final int HOT_IN_SCHEDULER = 1_000_000;

    /** Ciphers and checksums use the processor's own instructions only once they are optimised. */
    private static final int HOT_IN_CIPHERS = 150;

    private final Process process;
    private final Path log;
    private final long logStart;

    private Background(Process process, Path log, long logStart) {
        this.process = process;
        this.log = log;
        this.logStart = logStart;
    }

    /**
     * @param name of its log
     * @param java as {@link #java} gave it, perhaps in another build
     * @param main the class and its arguments
     */
    static Background start(
            Home home,
            Map<String, String> environment,
            String name,
            List<String> java,
            List<String> main,
            Consumer<String> notices)
            throws IOException {
        Path log = logFile(home, name);
        if (Files.exists(log) && Files.size(log) > LONGEST_LOG) {
            Files.move(log, log.resolveSibling(name + ".old.log"), StandardCopyOption.REPLACE_EXISTING);
        }
        long logStart = Files.exists(log) ? Files.size(log) : 0;
        List<String> command = new ArrayList<>(detacher());
        Optional<Login> login = Login.ofThisProcess();
        if (login.isPresent()) {
            command.addAll(AFTER_INPUT_ENDS);
        }
        command.addAll(java);
        command.addAll(main);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.local().toFile())
                .redirectInput(
                        login.isPresent()
                                ? ProcessBuilder.Redirect.PIPE
                                : ProcessBuilder.Redirect.from(new File("/dev/null")))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(environment);
        builder.environment().put("LC_ALL", "C.UTF-8");
        if (!environment.getOrDefault(Home.VARIABLE, "").isEmpty()) {
            builder.environment().put(Home.VARIABLE, home.shared().toString());
        }
        Process process = builder.start();
        try {
            login.ifPresent(left -> Logouts.outlast(left, process.pid(), name, environment, notices));
        } finally {
            process.getOutputStream().close();
        }
        return new Background(process, log, logStart);
    }

    /** Gives the log's lines a time and a short name. Call it before anything logs. */
    public static void configureLogging() {
        Map.of(
                        "showDateTime",
                        "true",
                        "dateTimeFormat",
                        "yyyy-MM-dd HH:mm:ss",
                        "showThreadName",
                        "false",
                        "log.io.javalin",
                        "warn",
                        "log.org.eclipse.jetty",
                        "warn",
                        "showShortLogName",
                        "true")
                .forEach((name, value) -> System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + name, value));
    }

    /** Ends this process once its home has been deleted, since no command could find it again. */
    static void endWithHome(Home home) {
        Path folder = home.local();
        Threads.start("home-watcher", () -> {
            while (!Files.notExists(folder)) {
                LockSupport.parkNanos(HOME_CHECK.toNanos());
            }
            System.exit(0);
        });
    }

    static Path logFile(Home home, String name) {
        return home.local().resolve(name + ".log");
    }

    boolean isAlive() {
        return process.isAlive();
    }

    int exitStatus() {
        return process.exitValue();
    }

    /** Its last line of output, which says why it gave up. */
    String lastWords() throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(logStart);
            List<String> lines = new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("\t"))
                    .toList();
            return lines.isEmpty() ? "it ended with status " + process.exitValue() : lines.get(lines.size() - 1);
        }
    }

    /** A session of its own where there is setsid; elsewhere a process group of its own, deaf to hang-ups. */
    private static List<String> detacher() {
        for (String setsid : SETSID) {
            if (Files.isExecutable(Path.of(setsid))) {
                return List.of(setsid);
            }
        }
        return List.of("/bin/bash", "-c", "trap '' HUP INT; set -m; \"$@\" & wait $!", "dandori");
    }

    /** The words that start a JVM like this one. */
    static List<String> java(Map<String, String> environment) {
        return java(environment, "-Xms32m", HOT_IN_SCHEDULER);
    }

    /**
     * For a domain. A heap grows only in a full collection, which would keep all the users of a shared one waiting. So
     * that starts large; its pages cost nothing until they are used.
     */
    static List<String> java(Map<String, String> environment, DomainSettings settings) {
        return java(environment, settings.deliberate() ? "-XX:InitialRAMPercentage=4" : "-Xms32m", HOT_IN_DOMAIN);
    }

    /**
     * These processes have a great deal of code that is only warm. Profiling and optimising that takes more time than it
     * saves over tens of thousands of tasks, so only the hottest code gets it.
     */
    private static List<String> compiling(int hot) {
        List<String> options = new ArrayList<>(List.of(
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:Tier4InvocationThreshold=" + hot,
                "-XX:Tier4MinInvocationThreshold=" + hot / 5,
                "-XX:Tier4CompileThreshold=" + 2 * hot,
                "-XX:Tier4BackEdgeThreshold=" + 2 * hot,
                "-XX:CompileCommand=quiet"));
        for (String profile : List.of("Branches", "Calls", "VirtualCalls", "InlinedCalls", "Checkcasts")) {
            options.add("-XX:-C1Profile" + profile);
        }
        for (String cipher : List.of(
                "com.sun.crypto.provider.GHASH",
                "com.sun.crypto.provider.CounterMode",
                "sun.security.provider.DigestBase")) {
            options.add("-XX:CompileCommand=CompileThresholdScaling," + cipher + "::*,"
                    + BigDecimal.valueOf((double) HOT_IN_CIPHERS / hot).toPlainString());
        }
        return options;
    }

    private static List<String> java(Map<String, String> environment, String heap, int hot) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:MaxRAMPercentage=50",

                // Bounds the pause of a young collection, and the memory that garbage takes.
                "-XX:MaxNewSize=64m",
                "-Xlog:disable",
                "--enable-native-access=ALL-UNNAMED"));
        command.add(heap);
        command.addAll(compiling(hot));
        String archive = System.getProperty("dandori.archive");
        if (archive != null) {
            command.addAll(List.of("-XX:SharedArchiveFile=" + archive, "-Ddandori.archive=" + archive));
        }
        String launcher = System.getProperty("dandori.launcher");
        if (launcher != null) {
            command.add("-Ddandori.launcher=" + launcher);
        }
        command.addAll(ShellWords.split(environment.getOrDefault("DANDORI_JAVA_OPTIONS", "")));
        List<String> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty()) {
                classPath.add(Path.of(entry).toAbsolutePath().toString());
            }
        }
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath)));
        return command;
    }
}
