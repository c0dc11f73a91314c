package org.dandori.cli.help;

import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.Context;
import org.dandori.cli.Dispatcher;
import org.dandori.cli.Exit;
import org.dandori.cli.Help;
import org.dandori.cli.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "List the commands, or explain one.", footer = "dandori help node drain")
public final class HelpCommand extends Subcommand {
    @Parameters(paramLabel = "COMMAND", description = "The command to explain.")
    List<String> words = new ArrayList<>();

    @Override
    protected int run(Context context) {
        if (words.isEmpty()) {
            Help.overview(context);
            return Exit.DONE;
        }
        words.add("--help");
        return Dispatcher.execute(context, words);
    }
}
