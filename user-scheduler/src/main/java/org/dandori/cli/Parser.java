package org.dandori.cli;

import java.io.IOException;
import java.util.List;
import org.dandori.internal.text.InputException;
import org.dandori.internal.text.Nearest;
import org.dandori.internal.text.Printable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Reads a command's options. */
public final class Parser {
    private Parser() {}

    /** The parser of one command, which also describes it to help and completion. */
    public static CommandLine of(Commands.Entry entry) {
        // No option is a date or a database connection, and looking those types up is slow.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        CommandLine parser = new CommandLine(entry.create());
        parser.getCommandSpec()
                .name("dandori " + entry.name())
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .order(1000)
                        .description("Show this help.")
                        .build());
        parser.<Subcommand>getCommand().extend(parser.getCommandSpec());
        // Users' words stay as typed: "@x" names no file of arguments.
        return parser.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
    }

    static int run(Context context, Commands.Entry entry, List<String> rest) throws IOException, InterruptedException {
        CommandLine parser = of(entry);
        try {
            parser.parseArgs(rest.toArray(new String[0]));
        } catch (ParameterException e) {
            throw new InputException(explain(e) + "\nSee 'dandori " + entry.name() + " --help'.", e);
        }
        if (parser.isUsageHelpRequested()) {
            Help.ofCommand(context, parser);
            return Exit.DONE;
        }
        return parser.<Subcommand>getCommand().run(context);
    }

    private static String explain(ParameterException problem) {
        if (problem instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = unmatched.getUnmatched().get(0);
            if (!word.startsWith("-")) {
                return "unexpected argument " + Printable.quote(word);
            }
            CommandSpec spec = problem.getCommandLine().getCommandSpec();
            String option = word.split("=", 2)[0];
            return "there is no option " + Printable.quote(option)
                    + ForeignOptions.hint(spec.name(), option)
                            .orElseGet(
                                    () -> Nearest.hint(option, spec.optionsMap().keySet()));
        }
        String message = String.valueOf(problem.getMessage());
        return Character.toLowerCase(message.charAt(0)) + message.substring(1);
    }
}
