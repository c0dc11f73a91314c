package org.dandori.shell;

import java.io.IOError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.dandori.cli.Context;
import org.dandori.cli.Exit;
import org.dandori.cli.Signals;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Words;
import org.dandori.internal.home.PrivateFiles;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Printable;
import org.dandori.internal.threads.Threads;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/** The shell at a terminal: line editing, history, keys that signal, and notices of jobs that end. */
final class Prompt {
    private static final long NOTICE_MILLIS = 500;

    private final Context context;
    private final Interpreter shell;
    private final Queue<String> notices = new ConcurrentLinkedQueue<>();
    private volatile boolean busy;

    Prompt(Context outer) {
        context = new Context(
                outer.in(),
                outer.out(),
                outer.err(),
                outer.folder(),
                outer.environment(),
                outer.terminal(),
                new Signals());
        shell = new Interpreter(context);
        shell.givesTerminals = true;
    }

    int run() throws IOException {
        try (Terminal terminal =
                TerminalBuilder.builder().system(true).dumb(true).build()) {
            LineReader reader = reader(terminal);
            terminal.handle(Terminal.Signal.INT, signal -> raise(Signals.Signal.INTERRUPT));
            terminal.handle(Terminal.Signal.TSTP, signal -> raise(Signals.Signal.DETACH));
            Thread watcher = Threads.start("shell-notices", () -> watchJobs(reader));

            context.err()
                    .println(context.errStyle()
                            .dim("Programs that you type here run on the domain. 'help' explains, and Ctrl-D leaves."));
            try {
                while (shell.exit == null) {
                    step(terminal, reader);
                }
            } finally {
                watcher.interrupt();
            }
            farewell();
            return shell.exit;
        }
    }

    private LineReader reader(Terminal terminal) throws IOException {
        Path history = PrivateFiles.folder(context.home().shared()).resolve("shell-history");
        if (!Files.exists(history)) {
            PrivateFiles.write(history, new byte[0]);
        }
        LineReader reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .appName("dandori")
                .parser(new DefaultParser())
                .completer(new Completer(shell.surroundings))
                .variable(LineReader.HISTORY_FILE, history)
                .variable(LineReader.HISTORY_SIZE, 5000)
                // Here ! starts a local command, and backslashes are the shell's business.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, false)
                .build();
        shell.builtins.history = () -> {
            List<String> lines = new ArrayList<>();
            reader.getHistory().forEach(entry -> lines.add(entry.line()));
            return lines;
        };
        return reader;
    }

    private void step(Terminal terminal, LineReader reader) {
        for (String notice = notices.poll(); notice != null; notice = notices.poll()) {
            context.say(notice);
        }
        try {
            List<Statement> statements = read(reader);
            // A local command reads the terminal itself.
            terminal.pause();
            busy = true;
            shell.run(statements);
        } catch (UserInterruptException e) {
            shell.surroundings.status = Exit.INTERRUPTED;
        } catch (EndOfFileException | IOError e) {
            shell.exit = shell.surroundings.status;
        } catch (InputException e) {
            context.error(String.valueOf(e.getMessage()));
            shell.surroundings.status = Exit.USAGE;
        } finally {
            busy = false;
            context.signals().take();
            context.signals().forgetEnding();
            // What was typed ahead went to the task's terminal, and is the next command if nothing read it there.
            reader.runMacro(context.signals().takeUnreadKeys());
            terminal.resume();
        }
    }

    private List<Statement> read(LineReader reader) {
        String text = reader.readLine(prompt());
        while (true) {
            try {
                return Lexer.parse(text);
            } catch (Lexer.IncompleteException more) {
                text += "\n" + reader.readLine("> ");
            }
        }
    }

    private String prompt() {
        Context now = shell.surroundings.context();
        Style style = now.outStyle();
        String home = shell.surroundings.get("HOME");
        String folder = now.folder().toString();
        if (home.length() > 1 && now.folder().startsWith(home)) {
            folder = "~" + folder.substring(Path.of(home).toString().length());
        }
        String policy = shell.policy.isEmpty()
                ? ""
                : " (" + Printable.line(shell.policy.substring(shell.policy.lastIndexOf('/') + 1)) + ")";
        String text = style.cyan("dandori") + policy + " " + style.bold(Printable.line(folder))
                + (shell.surroundings.status == 0 ? "> " : style.red("> "));
        return text.replace("%", "%%");
    }

    private void raise(Signals.Signal signal) {
        if (busy) {
            context.signals().raise(signal);
        }
    }

    private void watchJobs(LineReader reader) {
        try {
            while (true) {
                Thread.sleep(NOTICE_MILLIS);
                // While a command runs, it may be waiting for the very job, and reports it better.
                for (String notice : busy ? List.<String>of() : shell.jobs.notices(context)) {
                    if (reader.isReading()) {
                        reader.printAbove(notice);
                    } else {
                        notices.add(notice);
                    }
                }
            }
        } catch (InterruptedException leaving) {
            // The shell has ended.
        }
    }

    private void farewell() {
        List<String> jobs = shell.jobs.ids();
        if (!jobs.isEmpty()) {
            context.say((jobs.size() == 1 ? "Job " : "Jobs ") + Words.some(jobs, 8)
                    + (jobs.size() == 1 ? " stays" : " stay") + " in the domain; see 'dandori jobs'.");
        }
    }
}
