package org.dandori.cli;

import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import org.dandori.cli.output.Style;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The help pages. */
public final class Help {
    private Help() {}

    public static void overview(Context context) {
        PrintStream out = context.out();
        Style style = context.outStyle();
        out.println("Dandori turns a lab's unequal workstations into one computer.");
        out.println();
        out.println(style.bold("Usage:") + " dandori COMMAND [OPTION...]");
        for (Commands.Section section : Commands.Section.values()) {
            List<Commands.Entry> entries = Commands.visible().stream()
                    .filter(entry -> entry.section() == section)
                    .toList();
            if (!entries.isEmpty()) {
                out.println();
                out.println(style.bold(section.title() + ":"));
                list(out, entries);
            }
        }
        out.println();
        out.println(style.bold("Examples:"));
        out.println("  dandori run table.yaml");
        out.println("  dandori run -- gzip -9 {} ::: *.log");
        out.println();
        out.println("'dandori COMMAND --help' explains one command.");
    }

    static void ofGroup(Context context, String word, List<Commands.Entry> entries) {
        context.out().println(context.outStyle().bold("Usage:") + " dandori " + word + " COMMAND [OPTION...]");
        context.out().println();
        list(context.out(), entries);
        context.out().println();
        context.out().println("'dandori " + word + " COMMAND --help' explains one, with examples.");
    }

    static void ofCommand(Context context, CommandLine parser) {
        UsageMessageSpec usage = parser.getCommandSpec().usageMessage();
        parser.setSeparator(" ");
        usage.width(Math.max(80, Math.min(100, context.terminal().width())))
                .longOptionsMaxWidth(26)
                .sortOptions(false)
                .abbreviateSynopsis(true)
                .synopsisHeading("@|bold Usage:|@ ")
                .descriptionHeading("%n")
                .parameterListHeading("%n")
                .optionListHeading("%n@|bold Options:|@%n")
                .footerHeading("%n@|bold Examples:|@%n")
                .footer(Arrays.stream(usage.footer())
                        .map(line -> "  " + line.strip().replace("%", "%%"))
                        .toArray(String[]::new));
        context.out().print(parser.getUsageMessage(context.outStyle().coloured() ? Ansi.ON : Ansi.OFF));
    }

    private static void list(PrintStream out, List<Commands.Entry> entries) {
        for (Commands.Entry entry : entries) {
            String summary = Parser.of(entry).getCommandSpec().usageMessage().description()[0];
            out.printf("  %-15s %s%n", entry.name(), summary);
        }
    }
}
