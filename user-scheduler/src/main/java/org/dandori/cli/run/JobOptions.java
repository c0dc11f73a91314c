package org.dandori.cli.run;

import java.util.ArrayList;
import java.util.List;
import org.dandori.cli.failures.FailureOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that {@code run} and {@code submit} share, beside those that name the tasks. */
public final class JobOptions {
    @Option(
            names = {"-j", "--jobs"},
            order = 1,
            paramLabel = "N",
            description = "Run at most N tasks at once.")
    @Nullable
    String maxRunning;

    @Option(
            names = "--policy",
            order = 2,
            paramLabel = "POLICY",
            description = "A name from 'dandori policies', or a file of your own.")
    @Nullable
    String policy;

    @Option(names = "--name", order = 3, paramLabel = "NAME", description = "The job's name.")
    @Nullable
    String name;

    @Option(
            names = {"-n", "--dry-run"},
            order = 4,
            description = "Show what would run and why, and run nothing.")
    boolean dryRun;

    @Option(names = "--force", order = 5, description = "Run tasks even if their outputs are up to date.")
    boolean force;

    @Option(
            names = "--only",
            order = 6,
            paramLabel = "GLOB",
            description = "Run only these tasks and what they depend on; --force then applies to these alone.")
    List<String> only = new ArrayList<>();

    @Option(
            names = "--scheduler",
            order = 7,
            paramLabel = "NAME",
            description = "Leave the job to a scheduler of your own with this name.")
    @Nullable
    public String scheduler;

    @Option(
            names = "--wait-for-nodes",
            order = 8,
            description = "Accept tasks that no present node can fit, and wait for one that can.")
    boolean waitForNodes;

    @Option(
            names = {"-q", "--quiet"},
            order = 9,
            description = "Say nothing but what goes wrong.")
    boolean quiet;

    @Mixin
    public FailureOptions failures = new FailureOptions();

    /** The shell gives this: all the tasks of its line stay by the folder, as a single command does. */
    @Option(names = "--shell-line", hidden = true)
    boolean shellLine;

    /** The shell gives this for a single program, whose own exit status it wants, and for which it has Ctrl-Z. */
    @Option(names = "--shell-program", hidden = true)
    boolean shellProgram;

    /** For the function calls of a program, each of which runs whatever files there are. */
    public static JobOptions forCalls(int maxRunning, boolean waitForNodes) {
        JobOptions options = new JobOptions();
        options.maxRunning = Integer.toString(maxRunning);
        options.waitForNodes = waitForNodes;
        options.force = true;
        options.quiet = true;
        return options;
    }
}
