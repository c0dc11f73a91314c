package org.dandori.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.dandori.internal.wire.Client;
import org.dandori.internal.wire.Credential;
import org.dandori.startup.Background;
import org.dandori.startup.DomainProcess;
import org.dandori.startup.DomainSettings;
import org.dandori.startup.DomainStart;

/** Does in one process what common commands do, so that the launcher can archive the classes that they load. */
public final class ClassListRun {
    private static final String TABLE = """
            tasks:
              - {id: "part-{n}", each: {n: {range: 1-2}}, run: "echo {n} > {n}.part", outputs: ["{n}.part"]}
              - {id: last, run: [sh, -c, "echo failing >&2; exit 1"], inputs: ["*.part"], memory: 1M, timeout: 1m}
            """;
    private static final List<String> COMMANDS = List.of(
            "run -- true",
            "run --json -- true",
            "run -- echo ::: a b",
            "run table.yaml",
            "submit -- true",
            "wait",
            "check table.csv",
            "status 4",
            "status 4 --json",
            "why 4",
            "logs 3",
            "cancel 4",
            "jobs --all",
            "nodes",
            "nodes --json",
            "domain status",
            "complete -- status 1",
            "help",
            "run --help");
    private static final long LONGEST_SECONDS = 60;

    private ClassListRun() {}

    /** The argument is a scratch folder, and {@code DANDORI_HOME} lies inside it. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Runnable giveUp = () -> Runtime.getRuntime().halt(Exit.FAILED);
        CompletableFuture.delayedExecutor(LONGEST_SECONDS, TimeUnit.SECONDS).execute(giveUp);
        Context context = Context.ofThisProcess().withFolder(Path.of(arguments[0]));
        Files.writeString(context.resolve("table.yaml"), TABLE);
        Files.writeString(context.resolve("table.csv"), "id,run\na,true\n");
        Background.configureLogging();

        try (DomainProcess domain =
                DomainProcess.start(context.home(), new DomainStart(DomainSettings.PRIVATE, "127.0.0.1:0", 0))) {
            for (String command : COMMANDS) {
                Main.run(context, command.split(" "));
            }
            // As where no domain runs in this account.
            Dispatcher.execute(context, List.of("run", "--", "true"));
            Credential own = context.home().domain().orElseThrow().credential();
            Client.connect(own.at(own.endpoint().remote())).close();
        } finally {
            System.exit(Exit.DONE);
        }
    }
}
