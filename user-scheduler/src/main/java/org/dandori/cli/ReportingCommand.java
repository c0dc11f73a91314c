package org.dandori.cli;

import picocli.CommandLine.Option;

/** A command that reports, and so takes {@code --json}. */
public abstract class ReportingCommand extends Subcommand {
    @Option(names = "--json", order = 900, description = "Print JSON: sizes in bytes, times in seconds.")
    protected boolean json;
}
