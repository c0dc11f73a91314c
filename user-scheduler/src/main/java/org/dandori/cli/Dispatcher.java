package org.dandori.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.dandori.internal.protocol.RefusedException;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import org.dandori.internal.text.Utf8;

/** Runs one command line, and turns whatever goes wrong into a message and an exit status. */
public final class Dispatcher {
    private Dispatcher() {}

    /** Work that gives an exit status, or fails as a command does. */
    public interface Action {
        int run() throws IOException, InterruptedException;
    }

    public static int execute(Context context, List<String> arguments) {
        return guard(context, () -> dispatch(context, arguments));
    }

    public static int guard(Context context, Action action) {
        try {
            return action.run();
        } catch (InterruptedException | ClosedByInterruptException e) {
            return Exit.INTERRUPTED;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            return report(context, e);
        } finally {
            context.out().flush();
            context.err().flush();
        }
    }

    private static int dispatch(Context context, List<String> typed) throws IOException, InterruptedException {
        ProcessBytes.requireUtf8(typed);
        List<String> arguments = spellOut(typed);
        Optional<Commands.Entry> found = Commands.find(arguments);
        if (found.isEmpty()) {
            return noSuchCommand(context, arguments);
        }
        Commands.Entry entry = found.get();
        List<String> rest = arguments.subList(entry.name().contains(" ") ? 2 : 1, arguments.size());
        Subcommand plain = entry.create();
        if (plain.takePlain(rest)) {
            return plain.run(context);
        }
        return Parser.run(context, entry, rest);
    }

    private static List<String> spellOut(List<String> typed) {
        if (typed.isEmpty()) {
            return List.of("shell");
        }
        List<String> arguments = new ArrayList<>(typed);
        switch (typed.get(0)) {
            case "-h", "--help" -> arguments.set(0, "help");
            case "-V", "--version" -> arguments.set(0, "version");
            default -> {}
        }
        return arguments;
    }

    private static int noSuchCommand(Context context, List<String> arguments) {
        String first = arguments.get(0);
        List<Commands.Entry> group = Commands.group(first);
        if (group.isEmpty()) {
            String hint = Nearest.hint(first, Commands.firstWords());
            throw new InputException("there is no command " + Printable.quote(first) + hint
                    + "\n'dandori help' lists the commands; 'dandori run -- PROGRAM' runs a program.");
        }
        if (arguments.size() == 1 || List.of("-h", "--help").contains(arguments.get(1))) {
            Help.ofGroup(context, first, group);
            return arguments.size() == 1 ? Exit.USAGE : Exit.DONE;
        }
        List<String> choices = group.stream()
                .map(entry -> entry.name().substring(first.length() + 1))
                .toList();
        throw new InputException("there is no command " + Printable.quote(first + " " + arguments.get(1))
                + Nearest.hint(arguments.get(1), choices) + "\n'dandori " + first + "' takes "
                + String.join(", ", choices) + ".");
    }

    private static int report(Context context, Throwable thrown) {
        Throwable problem = thrown instanceof UncheckedIOException wrapper ? wrapper.getCause() : thrown;
        CommandFailure failure = classify(problem == null ? thrown : problem);
        context.error(String.valueOf(failure.getMessage()));
        if (context.environment().containsKey("DANDORI_DEBUG")) {
            thrown.printStackTrace(context.err());
        }
        return failure.status();
    }

    private static CommandFailure classify(Throwable problem) {
        String message = problem.getMessage() == null ? problem.toString() : problem.getMessage();
        if (problem instanceof CommandFailure failure) {
            return failure;
        }
        if (problem instanceof RefusedException refused) {
            return new CommandFailure(Exit.of(refused), message);
        }
        if (problem instanceof InputException) {
            return new CommandFailure(Exit.USAGE, message);
        }
        if (problem instanceof InvalidPathException invalid) {
            return new CommandFailure(
                    Exit.USAGE,
                    Printable.quote(invalid.getInput())
                            + (Utf8.hasStrayBytes(invalid.getInput()) ? " is not UTF-8, so it" : "")
                            + " cannot be a path here");
        }
        if (problem instanceof NoSuchFileException) {
            return new CommandFailure(Exit.USAGE, message + ": no such file or folder");
        }
        if (problem instanceof AccessDeniedException) {
            return new CommandFailure(Exit.USAGE, message + ": permission denied");
        }
        if (problem instanceof IOException) {
            return new CommandFailure(Exit.DOMAIN, message);
        }
        if (problem instanceof OutOfMemoryError) {
            return new CommandFailure(Exit.FAILED, "out of memory; allow more with DANDORI_JAVA_OPTIONS=-Xmx8g");
        }
        return new CommandFailure(
                Exit.FAILED, "internal error: " + problem + "\nRepeat with DANDORI_DEBUG=1 for the details.");
    }
}
