package org.dandori.cli.calls;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.ClosedByInterruptException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Session;
import org.dandori.cli.Subcommand;
import org.dandori.internal.folder.Disk;
import org.dandori.internal.json.Json;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.threads.Threads;
import picocli.CommandLine.Command;

/**
 * One process serves all the calls of a program. When that program goes, however it goes, its jobs are cancelled: nobody
 * else could take their values.
 */
@Command(
        description = {
            "Run a program's function calls as tasks.",
            "The Python package starts this, and speaks lines of JSON with it on standard input and output."
        },
        footer = "python3 -c 'import dandori; print(dandori.Executor().submit(pow, 2, 10).result())'")
public final class CallsCommand extends Subcommand {
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(5);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(250);

    /** An empty one follows the caller's last line. */
    private final BlockingQueue<Optional<FromCaller>> orders = new LinkedBlockingQueue<>();

    @Override
    protected boolean takePlain(List<String> arguments) {
        return arguments.isEmpty();
    }

    @Override
    protected int run(Context context) throws IOException, InterruptedException {
        Optional<ProcessHandle> caller = ProcessHandle.current().parent();
        Consumer<ToCaller> tell = message -> {
            context.out().writeBytes(Json.completeBytes(message, ToCaller.class));
            context.out().write('\n');
            context.out().flush();
        };
        Path temporary = context.resolve(context.environment().getOrDefault("TMPDIR", "/tmp"));
        Path spool = Files.createTempDirectory(temporary, "dandori-calls-");
        try (Session session = context.connect();
                CallJobs jobs = new CallJobs(context, session, spool, tell)) {
            jobs.open();
            context.signals().listen();
            Threads.start("calls", () -> read(context));
            serve(jobs, caller);
            return Exit.DONE;
        } catch (ClosedByInterruptException signal) {
            return Exit.INTERRUPTED;
        } catch (IOException | RefusedException e) {
            tell.accept(new ToCaller.CallsBroken(String.valueOf(e.getMessage())));
            return Exit.DOMAIN;
        } finally {
            Disk.deleteTree(spool);
        }
    }

    private void read(Context context) {
        BufferedReader lines = new BufferedReader(new InputStreamReader(context.in(), StandardCharsets.UTF_8));
        try {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                orders.add(Optional.of(Json.read(line, FromCaller.class)));
            }
        } catch (IOException e) {
            context.error("cannot read the calls: " + e.getMessage());
        } finally {
            orders.add(Optional.empty());
        }
    }

    /** A process that the caller has forked may hold our input open, so a change of parent counts as its end too. */
    private void serve(CallJobs jobs, Optional<ProcessHandle> caller) throws IOException, InterruptedException {
        long lastNews = System.nanoTime();
        long nextLook = lastNews;
        while (true) {
            Optional<FromCaller> order = orders.poll(nextLook - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (order != null) {
                if (order.isEmpty()) {
                    return;
                }
                jobs.carryOut(order.get());
                lastNews = System.nanoTime();
                nextLook = Math.min(nextLook, lastNews + SHORTEST_PAUSE);
            }
            long began = System.nanoTime();
            if (began - nextLook >= 0) {
                if (!ProcessHandle.current().parent().equals(caller)) {
                    return;
                }
                boolean news = jobs.look();
                long now = System.nanoTime();
                lastNews = news ? now : lastNews;
                // Looking adds a tenth to any wait at most, and takes no more than a fifth of the time in vain.
                long pause = Math.min(LONGEST_PAUSE, Math.max(SHORTEST_PAUSE, (now - lastNews) / 10));
                nextLook = now + (news ? pause : Math.max(pause, 4 * (now - began)));
            }
        }
    }
}
