package org.dandori.cli.delegation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Session;
import org.dandori.cli.Shortcut;
import org.dandori.cli.run.LoneCommand;
import org.dandori.internal.text.Utf8;

/**
 * The command's side of {@code dandori run -- COMMAND}. There are three answers to wait for: the submission's key once
 * the folder has been read, the job after "go", and the output and status if the job ends at once.
 */
public final class DelegatedRun {
    /** Reading that takes longer is done here, where it shows its progress and Ctrl-C stops it. */
    private static final long READING_MILLIS = 300;

    private static final long SUBMISSION_MILLIS = 60_000;
    private static final long END_MILLIS = 500;

    private final Context context;
    private final List<String> words;

    /** Not empty once a job may exist. */
    private String key = "";

    private String job = "";

    private DelegatedRun(Context context, List<String> words) {
        this.context = context;
        this.words = words;
    }

    public static final class Entry implements Shortcut {
        @Override
        public OptionalInt attempt(Context context, List<String> arguments) {
            return DelegatedRun.attempt(context, arguments);
        }
    }

    static OptionalInt attempt(Context context, List<String> arguments) {
        if (arguments.size() < 3 || !arguments.subList(0, 2).equals(List.of("run", "--"))) {
            return OptionalInt.empty();
        }
        List<String> words = arguments.subList(2, arguments.size());
        for (String word : words) {
            if (word.startsWith(":::") || Utf8.hasStrayBytes(word)) {
                return OptionalInt.empty();
            }
        }
        return new DelegatedRun(context, words).run();
    }

    private OptionalInt run() {
        try {
            Path socket = Exchange.socketIn(context.home());
            if (Files.exists(socket) && !Utf8.mayBeAltered(context.folder().toString())) {
                try (Exchange domain = new Exchange(SocketChannel.open(UnixDomainSocketAddress.of(socket)))) {
                    int status = converse(domain);
                    // What a closed pipe or a full disk means for the job is the follower's to say.
                    if (!context.out().checkError()) {
                        return OptionalInt.of(status);
                    }
                }
            }
        } catch (IOException | UncheckedIOException | InvalidPathException unanswered) {
            // Whatever is wrong shows again below, in the usual words.
        }
        return key.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Dispatcher.guard(context, this::finishHere));
    }

    private int converse(Exchange domain) throws IOException {
        domain.sendWords(List.of(
                Situation.in(context.folder()),
                context.folder().toString(),
                Boolean.toString(context.terminal().showsOut()),
                Boolean.toString(context.terminal().showsErr())));
        List<String> variables = new ArrayList<>();
        for (Map.Entry<String, String> variable : context.environment().entrySet()) {
            variables.add(variable.getKey());
            variables.add(variable.getValue());
        }
        domain.sendWords(variables);
        domain.sendWords(words);
        List<byte[]> ready = domain.receive(READING_MILLIS);
        context.signals().listen();
        key = Printed.replay(ready, context);
        LoneCommand.noteUnreadPipe(context);
        domain.sendWords(List.of());
        job = Printed.replay(domain.receive(SUBMISSION_MILLIS), context);
        return Integer.parseInt(Printed.replay(domain.receive(END_MILLIS), context));
    }

    private int finishHere() throws IOException, InterruptedException {
        try (Session session = context.connect()) {
            session.rideOutRestarts(context::say);
            if (job.isEmpty()) {
                // A signal waits until it is known what to cancel.
                boolean signalled = Thread.interrupted();
                job = new LoneCommand(context, words).submitAgain(session, key);
                if (signalled) {
                    Thread.currentThread().interrupt();
                }
            }
            return LoneCommand.follower(context, session, job).followAsOwner();
        }
    }
}
