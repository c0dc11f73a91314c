package org.dandori.cli.user;

import org.dandori.cli.Values;
import org.dandori.internal.protocol.admin.Quota;
import org.dandori.internal.protocol.admin.UserForm;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The limits that users and teams both have. */
final class QuotaOptions {
    @Option(names = "--max-cpus", paramLabel = "N", description = "The most CPUs at once, or 'none' for no limit.")
    @Nullable
    String maxCpus;

    @Option(names = "--max-memory", paramLabel = "SIZE", description = "The most memory at once, or 'none'.")
    @Nullable
    String maxMemory;

    @Option(names = "--max-gpus", paramLabel = "N", description = "The most GPUs at once, or 'none'.")
    @Nullable
    String maxGpus;

    @Option(names = "--max-disk", paramLabel = "SIZE", description = "The most of the manager's disk, or 'none'.")
    @Nullable
    String maxDisk;

    /** As {@link Quota#changedBy} takes it. */
    Quota change() {
        return new Quota(
                Values.optional("--max-cpus", maxCpus, UserForm::count),
                Values.optional("--max-memory", maxMemory, UserForm::size),
                Values.optional("--max-gpus", maxGpus, UserForm::count),
                Values.optional("--max-disk", maxDisk, UserForm::size));
    }
}
