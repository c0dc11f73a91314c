package org.dandori.cli;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.dandori.cli.output.Style;
import org.dandori.cli.output.Terminal;
import org.dandori.internal.home.Home;
import org.dandori.internal.protocol.Request;
import org.dandori.internal.text.Printable;
import org.dandori.startup.Connector;

/**
 * All that a command knows of its process, as values, so that the shell and tests can supply their own.
 *
 * @param out results; buffered, so flush it before waiting
 * @param err progress and messages
 * @param folder the current folder, absolute
 * @param environment the user's own variables, without what the launcher added
 */
public record Context(
        InputStream in,
        PrintStream out,
        PrintStream err,
        Path folder,
        Map<String, String> environment,
        Terminal terminal,
        Signals signals) {
    /** Where the launcher keeps the user's {@code LC_ALL}, which it replaces for the JVM; empty for none. */
    private static final String OWN_LOCALE = "DANDORI_LC_ALL";

    public Context {
        environment = Map.copyOf(environment);
    }

    public static Context ofThisProcess() {
        Map<String, String> environment = ProcessBytes.environment();
        String locale = environment.remove(OWN_LOCALE);
        if (locale != null) {
            environment.remove("LC_ALL");
            if (!locale.isEmpty()) {
                environment.put("LC_ALL", locale);
            }
        }
        return new Context(
                System.in,
                new PrintStream(
                        new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
                        false,
                        StandardCharsets.UTF_8),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8),
                ProcessBytes.folder(),
                environment,
                Terminal.ofThisProcess(environment),
                Signals.ofThisProcess());
    }

    /** For what runs after standard input has been read to its end. */
    public Context withoutInput() {
        return new Context(InputStream.nullInputStream(), out, err, folder, environment, terminal, signals);
    }

    /** For what is shown while standard output is kept for a result. */
    public Context withOutputOnErr() {
        Terminal shown =
                new Terminal.Fixed(terminal.feedsIn(), terminal.showsErr(), terminal.showsErr(), terminal.width());
        return new Context(in, err, err, folder, environment, shown, signals);
    }

    public Context withFolder(Path newFolder) {
        return new Context(in, out, err, newFolder, environment, terminal, signals);
    }

    public Context withEnvironment(Map<String, String> newEnvironment) {
        return new Context(in, out, err, folder, newEnvironment, terminal, signals);
    }

    /** The file that the user means by {@code typed}. */
    public Path resolve(String typed) {
        return folder.resolve(typed);
    }

    public Path resolve(Path typed) {
        return folder.resolve(typed);
    }

    public Home home() {
        return Home.fromEnvironment(environment);
    }

    /** A way to ask the manager. With no domain configured, its first call starts the private one. */
    public Session connect() {
        return new Session(this);
    }

    /** One request, on a connection of its own. */
    public <R> R call(Request<R> request) throws IOException, InterruptedException {
        try (Session session = connect()) {
            return session.call(request);
        }
    }

    /** For commands that look at this account's domain without using it. */
    public Connector connector() {
        return new Connector(home(), environment, this::say);
    }

    public Style outStyle() {
        return new Style(terminal.showsOut() && allowsColour());
    }

    public Style errStyle() {
        return new Style(terminal.showsErr() && allowsColour());
    }

    /** A message on standard error, after any results so far. Users' text in it is made harmless. */
    public void say(String message) {
        out.flush();
        err.println(Printable.lines(message));
    }

    public void warn(String message) {
        out.flush();
        err.println(errStyle().yellow("warning: ") + Printable.lines(message));
    }

    public void error(String message) {
        out.flush();
        err.println(errStyle().red("dandori: ") + Printable.lines(message));
    }

    private boolean allowsColour() {
        return environment.getOrDefault("NO_COLOR", "").isEmpty() && !"dumb".equals(environment.get("TERM"));
    }
}
