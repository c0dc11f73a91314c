package org.dandori.cli.help;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.dandori.cli.Commands;
import org.dandori.cli.Parser;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes the manual pages at build time, from what the commands' help is made of. */
public final class ManualPages {
    private static final String CLOSING = """
            .SH "EXIT STATUS"
            .TP
            0
            Done.
            .TP
            1
            A job failed or was cancelled, or a policy failed.
            .TP
            2
            Bad usage or input.
            .TP
            3
            The domain is unreachable or refused.
            .TP
            130
            Interrupted.
            .SH ENVIRONMENT
            .TP
            .B DANDORI_HOME
            Holds all of an account's state. Default: \\(ti/.dandori.
            .TP
            .B DANDORI_HOST
            This machine's name, for one whose host name changes.
            .TP
            .B DANDORI_JAVA_OPTIONS
            More options for the JVM.
            .TP
            .B JAVA_HOME
            The Java to use.
            .SH "SEE ALSO"
            The folders \\fIdocs\\fR and \\fIsamples\\fR, at the top of the archive or in /usr/share/dandori.
            """;

    private final String version;

    private ManualPages(String version) {
        this.version = version;
    }

    /** The arguments are the folder to fill and the version. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        ManualPages pages = new ManualPages(arguments[1]);
        Files.writeString(folder.resolve("dandori.1"), pages.overview());
        for (Commands.Entry entry : Commands.visible()) {
            Files.writeString(folder.resolve(pageName(entry) + ".1"), pages.page(entry));
        }
    }

    private String overview() {
        StringBuilder page = heading("dandori", "turn a lab's unequal workstations into one computer");
        page.append(".B dandori\n[\\fICOMMAND\\fR [\\fIOPTION\\fR...]]\n.SH DESCRIPTION\n")
                .append("Runs tables of tasks on this machine and on others. Without a command it is a shell.\n")
                .append(".SH COMMANDS\n");
        Commands.Section section = null;
        for (Commands.Entry entry : Commands.visible()) {
            if (entry.section() != section) {
                section = entry.section();
                page.append(".SS ").append(section.title()).append('\n');
            }
            page.append(".TP\n" + bold(pageName(entry)) + "(1)\n")
                    .append(line(
                            Parser.of(entry).getCommandSpec().usageMessage().description()[0]));
        }
        return page.append(CLOSING).toString();
    }

    private String page(Commands.Entry entry) {
        CommandLine parser = Parser.of(entry).setSeparator(" ");
        CommandSpec command = parser.getCommandSpec();
        String[] description = command.usageMessage().description();
        command.usageMessage().abbreviateSynopsis(true);
        String synopsis = new CommandLine.Help(command, CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .synopsis(0);

        StringBuilder page = heading(pageName(entry), description[0].replaceFirst("\\.$", ""));
        page.append(verbatim(synopsis.lines())).append(".SH DESCRIPTION\n");
        Stream.of(description).forEach(text -> page.append(line(text)));
        command.positionalParameters().forEach(parameter -> item(page, italic(parameter.paramLabel()), parameter));
        page.append(".SH OPTIONS\n");
        command.options().forEach(option -> item(page, label(option), option));
        return page.append(".SH EXAMPLES\n")
                .append(verbatim(Stream.of(command.usageMessage().footer())))
                .append(".SH \"SEE ALSO\"\n.BR dandori (1)\n")
                .toString();
    }

    private StringBuilder heading(String name, String summary) {
        return new StringBuilder(".TH %s 1 %s \"Dandori %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n"
                .formatted(name, LocalDate.now(ZoneOffset.UTC), version, name, escape(summary)));
    }

    private static String label(OptionSpec option) {
        String names = Stream.of(option.names())
                .map(name -> bold(option.negatable() ? name.replaceFirst("^--", "--[no-]") : name))
                .collect(Collectors.joining(", "));
        return option.arity().max() == 0 ? names : names + " " + italic(option.paramLabel());
    }

    private static void item(StringBuilder page, String label, ArgSpec argument) {
        if (!argument.hidden()) {
            page.append(".TP\n").append(label).append('\n');
            List.of(argument.description()).forEach(text -> page.append(line(text)));
        }
    }

    private static String pageName(Commands.Entry entry) {
        return "dandori-" + entry.name().replace(' ', '-');
    }

    private static String verbatim(Stream<String> lines) {
        return lines.map(ManualPages::line).collect(Collectors.joining("", ".EX\n", ".EE\n"));
    }

    /** The zero-width space keeps a leading dot from being read as a request. */
    private static String line(String text) {
        return "\\&" + escape(text.strip()) + "\n";
    }

    private static String bold(String text) {
        return "\\fB" + escape(text) + "\\fR";
    }

    private static String italic(String text) {
        return "\\fI" + escape(text) + "\\fR";
    }

    /** Also names the characters that roff would prettify, so that an example can be pasted into a shell. */
    private static String escape(String text) {
        return text.replace("\\", "\\e")
                .replace("-", "\\-")
                .replace("'", "\\(aq")
                .replace("`", "\\(ga")
                .replace("~", "\\(ti")
                .replace("^", "\\(ha");
    }
}
