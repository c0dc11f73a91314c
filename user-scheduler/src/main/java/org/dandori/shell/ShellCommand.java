package org.dandori.shell;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Subcommand;
import org.dandori.internal.text.Utf8;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "A shell whose commands run on the domain; the same as 'dandori' alone.",
            "With a script, or with commands piped in, it runs those and ends. Jobs outlive it."
        },
        footer = {"dandori", "dandori shell nightly.dsh 2026", "dandori shell -c 'gzip {} ::: *.log'"})
public final class ShellCommand extends Subcommand {
    @Option(names = "-c", paramLabel = "COMMANDS", description = "Run these and end.")
    @Nullable
    String commands;

    @Parameters(paramLabel = "FILE", description = "A script, and its arguments, which are $1 and so on.")
    List<String> words = new ArrayList<>();

    @Override
    protected boolean takePlain(List<String> arguments) {
        // What follows a script's name is the script's, even where it looks like an option.
        boolean plain = arguments.isEmpty() || !arguments.get(0).startsWith("-");
        if (plain) {
            words = arguments;
        }
        return plain;
    }

    @Override
    protected int run(Context context) throws IOException {
        if (commands == null && words.isEmpty() && context.terminal().feedsIn()) {
            return new Prompt(context).run();
        }
        Interpreter shell = new Interpreter(commands == null && words.isEmpty() ? context.withoutInput() : context);
        if (commands != null) {
            shell.surroundings.arguments = words;
            shell.givesTerminals = true;
            return shell.script(commands, "-c");
        }
        return words.isEmpty()
                ? shell.script(Utf8.decode(context.in().readAllBytes()), "standard input")
                : shell.builtins.script(context, words);
    }
}
