package org.dandori.cli.delegation;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.dandori.cli.Context;
import org.dandori.cli.Session;
import org.dandori.cli.Signals;
import org.dandori.cli.output.Terminal;
import org.dandori.cli.run.LoneCommand;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.job.JobRequest;
import org.dandori.internal.protocol.job.JobSummary;
import org.dandori.internal.threads.Threads;
import org.dandori.startup.DomainCompanion;
import org.slf4j.LoggerFactory;

/** The domain's side of {@link DelegatedRun}. Only its own account can reach the socket. It gives up by hanging up. */
public final class DelegatedRuns implements DomainCompanion {
    private static final long PATIENCE_MILLIS = 5000;

    /** Nothing is shown meanwhile, so this is less than a person notices. */
    private static final double WATCH_SECONDS = 0.08;

    @Override
    public Closeable start(Home home) throws IOException {
        Path socket = Exchange.socketIn(home);
        Files.deleteIfExists(socket);
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        server.bind(UnixDomainSocketAddress.of(socket));
        ExecutorService threads = Threads.pool("delegated-run");
        threads.execute(() -> {
            try (server) {
                while (true) {
                    SocketChannel command = server.accept();
                    threads.execute(() -> serve(command));
                }
            } catch (IOException closed) {
                // Commands do without.
            }
        });
        return () -> {
            server.close();
            Files.deleteIfExists(socket);
        };
    }

    private static void serve(SocketChannel channel) {
        try (channel;
                Exchange command = new Exchange(channel)) {
            List<String> facts = command.receiveWords(PATIENCE_MILLIS);
            List<String> variables = command.receiveWords(PATIENCE_MILLIS);
            List<String> words = command.receiveWords(PATIENCE_MILLIS);
            Path folder = Path.of(facts.get(1));
            if (!Situation.in(folder).equals(facts.get(0))) {
                return;
            }
            Map<String, String> environment = new HashMap<>();
            for (int at = 0; at < variables.size(); at += 2) {
                environment.put(variables.get(at), variables.get(at + 1));
            }
            Terminal terminal = new Terminal.Fixed(
                    false,
                    Boolean.parseBoolean(facts.get(2)),
                    Boolean.parseBoolean(facts.get(3)),
                    Terminal.DEFAULT_WIDTH);
            Printed printed = new Printed();
            Context context = new Context(
                    InputStream.nullInputStream(),
                    printed.out(),
                    printed.err(),
                    folder,
                    environment,
                    terminal,
                    new Signals());
            run(command, context, printed, words);
        } catch (IOException | InterruptedException | RuntimeException e) {
            // The command goes on by itself, and reports the fault if it meets it too.
            LoggerFactory.getLogger(DelegatedRuns.class).debug("Left a run to its command", e);
        }
    }

    private static void run(Exchange command, Context context, Printed printed, List<String> words)
            throws IOException, InterruptedException {
        LoneCommand lone = new LoneCommand(context, words);
        try (Session session = context.connect()) {
            command.send(printed.takeAfter(lone.prepare(session)));
            command.receive(PATIENCE_MILLIS);
            String job = lone.submit(session);
            command.send(printed.takeAfter(job));
            JobSummary summary = session.call(new JobRequest.Watch(job, "", List.of(), WATCH_SECONDS))
                    .summary();
            if (summary.state().ended()) {
                int status = LoneCommand.follower(context, session, job).follow();
                context.out().flush();
                command.send(printed.takeAfter(Integer.toString(status)));
            }
        }
    }
}
