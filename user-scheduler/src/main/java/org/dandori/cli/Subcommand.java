package org.dandori.cli;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine;

/**
 * One command. A subclass is public, is listed in {@link Commands}, and carries picocli's {@code @Command} with a
 * {@code description} whose first entry is a one-line summary and a {@code footer} of examples. An option's
 * {@code paramLabel} (JOB, NODE, USER, POLICY, FILE) decides what completion offers.
 */
public abstract class Subcommand {
    /**
     * Does the work and returns the {@link Exit} status. To fail with a message, throw {@code InputException} or
     * {@link CommandFailure}. Everything about the process comes from the context, so that the shell can call this too.
     */
    protected abstract int run(Context context) throws IOException, InterruptedException;

    /**
     * Takes arguments that hold no option, if it can. Starting the parser takes longer than running a short task, so the
     * commands that people time do without it where there is nothing to parse.
     */
    protected boolean takePlain(List<String> arguments) {
        return false;
    }

    /** Adds options that are not annotated fields, before parsing. */
    protected void extend(CommandLine.Model.CommandSpec spec) {}
}
